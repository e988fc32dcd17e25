// A GPU's memory path as a TLM-2.0 base-protocol target, for Accellera SystemC 2.3 and later.
//
// It is only a header, over the C API, so it is compiled as your SystemC was. The GPU's time is
// SystemC's: the module wakes at each edge at which the model has work, and at no other.
//
//   b_transport       waits out the annotated delay and then the access, so it needs a thread,
//                     which must not be killed or reset meanwhile
//   nb_transport_fw   all four phases; END_REQ waits while the socket has `depth` transactions
//   transport_dbg     all bytes or none, as sectorlab_debug allows; only through an SM's link
//   DMI               is refused, as it would bypass the caches
//
// A transfer may have any alignment and length, byte enables and a streaming width. Each socket is
// a port of sectorlab/port.h, so a write through an L1 is posted, and L1s are not coherent.
// A broken protocol or a failed model is an SC_REPORT_ERROR of the type "sectorlab". The lines of
// sectorlab_notes are each an SC_REPORT_INFO or an SC_REPORT_WARNING of the type "sectorlab/notes".
#ifndef SECTORLAB_SYSTEMC_HPP
#define SECTORLAB_SYSTEMC_HPP

#include <sectorlab/port.h>

#include <systemc>
#include <tlm>

#include <algorithm>
#include <cmath>
#include <deque>
#include <list>
#include <memory>
#include <set>
#include <sstream>
#include <string>
#include <vector>

namespace sectorlab {

template <unsigned BUS_WIDTH = 32> class tlm_target : public sc_core::sc_module {
public:
  // Makes a socket for each link and starts the GPU, which is loaded and has any components of
  // yours. The GPU must outlive the simulation, and only this module may simulate it.
  // With no links, a workload gives exactly the results of `sectorlab run`.
  tlm_target(const sc_core::sc_module_name &name, sectorlab_gpu *gpu,
             const std::vector<std::string> &links = {"sm0.l1"}, unsigned depth = 64)
      : sc_core::sc_module(name), gpu_(gpu), depth_(std::max(depth, 1U)) {
    for (const std::string &link : links) {
      lanes_.emplace_back(new lane(*this, link, "socket_" + std::to_string(lanes_.size())));
      check(sectorlab_attach(gpu, link.c_str(), &lanes_.back()->port));
    }
    check(sectorlab_start(gpu));
    report_notes();
    using SC_CURRENT_USER_MODULE = tlm_target;
    SC_METHOD(step);
    sensitive << wake_;
  }

  // In the order of the links. Each has to be bound.
  tlm::tlm_target_socket<BUS_WIDTH> &socket(size_t index = 0) { return lanes_.at(index)->socket; }

  // Sends a fence through a socket on an L1, and waits for it. For a thread.
  void fence(size_t index = 0) {
    lane &from = *lanes_.at(index);
    sectorlab_access access = sectorlab_access();
    access.op = SECTORLAB_FENCE;
    transaction &fence = from.open(nullptr, true);
    send(fence, access);
    wait_for(fence);
  }

  // Runs the next kernel of the workload from sectorlab_open_workload, in SystemC's time, and
  // returns its name; or NULL if none is left. It starts once the sockets' accesses are done, and
  // new ones then share the links with it. For one thread at a time.
  const char *run_kernel() {
    while (accesses_under_way_)
      sc_core::wait(work_ended_);
    const char *kernel = nullptr;
    if (!catch_up() || !check(sectorlab_begin_kernel(gpu_, &kernel)))
      return nullptr;
    report_notes();
    kernel_is_running_ = kernel != nullptr;
    wake_.notify(sc_core::SC_ZERO_TIME);
    while (kernel_is_running_)
      sc_core::wait(work_ended_);
    return kernel_has_failed_ ? nullptr : kernel;
  }

  // sectorlab_finish, which writes the waveform. For when sc_start has returned for the last time.
  void finish() {
    sectorlab_status status = sectorlab_finish(gpu_);
    report_notes();
    check(status);
  }

private:
  using payload = tlm::tlm_generic_payload;
  using sc_time = sc_core::sc_time;
  struct lane;

  enum : unsigned { MAX_BYTES = 64 << 20, MAX_BEATS = 1 << 16 };

  struct transaction {
    lane *from = nullptr;
    typename std::list<transaction>::iterator place;
    payload *data = nullptr;
    size_t beats_left = 0;
    std::unique_ptr<sc_core::sc_event> finished; // of a blocking one
  };

  // One socket. The exclusion rules allow it one request and one response at a time.
  struct lane : tlm::tlm_fw_transport_if<> {
    lane(tlm_target &owner, const std::string &link, const std::string &name)
        : owner(owner), socket(name.c_str()), is_virtual(link.compare(0, 2, "sm") == 0) {
      socket.bind(*this);
    }

    void b_transport(payload &data, sc_time &delay) override {
      if (delay != sc_core::SC_ZERO_TIME)
        sc_core::wait(delay);
      delay = sc_core::SC_ZERO_TIME;
      transaction &blocking = open(&data, true);
      owner.issue(blocking);
      owner.wait_for(blocking);
    }

    tlm::tlm_sync_enum nb_transport_fw(payload &data, tlm::tlm_phase &phase,
                                       sc_time &delay) override {
      if (phase == tlm::BEGIN_REQ && !request) {
        if (data.has_mm())
          data.acquire();
        request = &data;
        request_time = sc_core::sc_time_stamp() + delay;
        owner.wake_.notify(delay);
      } else if (phase == tlm::END_RESP && response && response->data == &data && !response_ends) {
        end_response(delay);
        return tlm::TLM_COMPLETED;
      } else if (phase >= tlm::BEGIN_REQ && phase <= tlm::END_RESP) { // others are ignorable
        report(std::string(socket.name()) + ": the base protocol does not allow " +
               phase.get_name() + " now");
      }
      return tlm::TLM_ACCEPTED;
    }

    bool get_direct_mem_ptr(payload &, tlm::tlm_dmi &dmi) override {
      dmi.init(); // which spans every address
      dmi.allow_read_write();
      return false;
    }

    unsigned transport_dbg(payload &data) override {
      sectorlab_access access = access_for(data, 0, data.get_data_length());
      bool moves = is_virtual && (data.is_read() || data.is_write()) &&
                   sectorlab_debug(owner.gpu_, &access) == SECTORLAB_OK;
      return moves ? data.get_data_length() : 0;
    }

    transaction &open(payload *data, bool is_blocking) {
      transaction &made = *transactions.emplace(transactions.end());
      made.from = this;
      made.place = std::prev(transactions.end());
      made.data = data;
      made.finished.reset(is_blocking ? new sc_core::sc_event : nullptr);
      return made;
    }

    void end_response(const sc_time &delay) {
      response_ends = true;
      response_time = sc_core::sc_time_stamp() + delay;
      owner.wake_.notify(delay);
    }

    tlm_target &owner;
    tlm::tlm_target_socket<BUS_WIDTH> socket;
    bool is_virtual; // its addresses
    sectorlab_port *port = nullptr;
    std::list<transaction> transactions;
    payload *request = nullptr; // from BEGIN_REQ to END_REQ
    sc_time request_time;
    unsigned accepted = 0;           // from END_REQ to END_RESP
    std::deque<transaction *> done;  // waiting for BEGIN_RESP
    transaction *response = nullptr; // from BEGIN_RESP to END_RESP
    bool response_ends = false;      // at `response_time`
    sc_time response_time;
  };

  static void report(const std::string &text) { SC_REPORT_ERROR("sectorlab", text.c_str()); }

  bool check(sectorlab_status status) {
    if (status != SECTORLAB_OK)
      report(std::string(name()) + ": " + sectorlab_message(gpu_));
    return status == SECTORLAB_OK;
  }

  void report_notes() {
    std::istringstream lines(sectorlab_notes(gpu_));
    for (std::string line; std::getline(lines, line);) {
      if (!reported_notes_.insert(line).second)
        continue;
      std::string text = name() + line.substr(std::min(line.find(':'), line.size()));
      if (line.compare(0, 5, "note:") == 0) {
        SC_REPORT_INFO("sectorlab/notes", text.c_str());
      } else {
        SC_REPORT_WARNING("sectorlab/notes", text.c_str());
      }
    }
  }

  // The resolution is a power of ten, so one of the two factors is 1.
  static uint64_t ratio(double value) { return std::max<uint64_t>(std::llround(value), 1); }
  static double tick_ps() { return sc_core::sc_get_time_resolution().to_seconds() * 1e12; }

  static uint64_t now_ps() {
    return sc_core::sc_time_stamp().value() / ratio(1 / tick_ps()) * ratio(tick_ps());
  }

  static sc_time first_time_from(uint64_t time_ps) {
    uint64_t ps_each = ratio(tick_ps());
    return sc_time::from_value((time_ps + ps_each - 1) / ps_each * ratio(1 / tick_ps()));
  }

  // Brings the GPU to SystemC's time, unless the fences and flushes before a kernel have put it
  // ahead.
  bool catch_up() {
    uint64_t until_ps = std::max(now_ps(), sectorlab_now_ps(gpu_));
    if (kernel_is_running_) {
      kernel_has_failed_ =
          sectorlab_step_kernel(gpu_, until_ps, &kernel_is_running_) != SECTORLAB_OK;
      if (!kernel_is_running_) {
        report_notes();
        work_ended_.notify(sc_core::SC_ZERO_TIME);
      }
    }
    return check(sectorlab_advance(gpu_, until_ps)); // which repeats a failure of the kernel
  }

  void wake_at(const sc_time &time) { wake_.notify(time - sc_core::sc_time_stamp()); }

  void wake_for_model() {
    uint64_t next_ps = sectorlab_next_ps(gpu_);
    if (next_ps != SECTORLAB_NEVER)
      wake_at(first_time_from(next_ps));
  }

  static tlm::tlm_response_status verdict_on(const payload &data) {
    if (data.get_command() == tlm::TLM_IGNORE_COMMAND)
      return tlm::TLM_OK_RESPONSE;
    if (!data.is_read() && !data.is_write())
      return tlm::TLM_COMMAND_ERROR_RESPONSE;
    unsigned length = data.get_data_length(), width = std::min(data.get_streaming_width(), length);
    if (!width || length > MAX_BYTES || (length - 1) / width >= MAX_BEATS)
      return tlm::TLM_BURST_ERROR_RESPONSE;
    if (width - 1 > UINT64_MAX - data.get_address())
      return tlm::TLM_ADDRESS_ERROR_RESPONSE;
    const unsigned char *enables = data.get_byte_enable_ptr();
    auto is_defined = [](unsigned char enable) {
      return enable == TLM_BYTE_ENABLED || enable == TLM_BYTE_DISABLED;
    };
    unsigned used = std::min(data.get_byte_enable_length(), length);
    if (enables && (!used || !std::all_of(enables, enables + used, is_defined)))
      return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
    return data.get_data_ptr() ? tlm::TLM_INCOMPLETE_RESPONSE : tlm::TLM_GENERIC_ERROR_RESPONSE;
  }

  static sectorlab_access access_for(const payload &data, size_t first, size_t size) {
    sectorlab_access access = sectorlab_access();
    access.struct_size = sizeof access;
    access.op = data.is_read() ? SECTORLAB_LOAD : SECTORLAB_STORE;
    access.address = data.get_address();
    access.size = size;
    if (data.is_read())
      access.read_bytes = data.get_data_ptr() + first;
    else
      access.write_bytes = data.get_data_ptr() + first;
    return access;
  }

  // It runs inside the model, so the protocol's part is left to `step`.
  static sectorlab_status note_done(void *context, sectorlab_port *, const sectorlab_access *) {
    transaction &done = *static_cast<transaction *>(context);
    tlm_target &owner = done.from->owner;
    if (!--owner.accesses_under_way_)
      owner.work_ended_.notify(sc_core::SC_ZERO_TIME);
    if (--done.beats_left)
      return SECTORLAB_OK;
    if (done.data && done.data->get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE)
      done.data->set_response_status(tlm::TLM_OK_RESPONSE);
    if (done.finished)
      done.finished->notify(sc_core::SC_ZERO_TIME);
    else
      done.from->done.push_back(&done);
    return SECTORLAB_OK;
  }

  void send(transaction &sent, sectorlab_access access) {
    access.struct_size = sizeof access;
    if (catch_up() && check(sectorlab_send(sent.from->port, &access, note_done, &sent))) {
      sent.beats_left++;
      accesses_under_way_++;
    } else if (sent.data) {
      sent.data->set_response_status(tlm::TLM_GENERIC_ERROR_RESPONSE);
    }
    wake_for_model();
  }

  // Each beat of a stream is an access of its own, at the same address.
  void issue(transaction &issued) {
    payload &data = *issued.data;
    data.set_response_status(verdict_on(data));
    size_t length = data.get_data_length(), width = data.get_streaming_width();
    std::vector<uint8_t> enables;
    for (size_t first = 0;
         first < length && data.get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE;
         first += width) {
      sectorlab_access access = access_for(data, first, std::min(width, length - first));
      enables.clear();
      for (size_t i = 0; data.get_byte_enable_ptr() && i < access.size; i++)
        enables.push_back(data.get_byte_enable_ptr()[(first + i) % data.get_byte_enable_length()]);
      access.enables = enables.empty() ? nullptr : enables.data();
      send(issued, access);
    }
  }

  void wait_for(transaction &blocking) {
    if (blocking.beats_left)
      sc_core::wait(*blocking.finished);
    blocking.from->transactions.erase(blocking.place);
  }

  void finish_response(lane &on) {
    payload &data = *on.response->data;
    on.transactions.erase(on.response->place);
    on.response = nullptr;
    on.response_ends = false;
    on.accepted--;
    if (data.has_mm())
      data.release();
  }

  void accept_request(lane &on) {
    transaction &accepted = on.open(on.request, false);
    on.request = nullptr;
    on.accepted++;
    issue(accepted);
    if (!accepted.beats_left)
      on.done.push_back(&accepted);
    tlm::tlm_phase phase = tlm::END_REQ;
    sc_time delay;
    on.socket->nb_transport_bw(*accepted.data, phase, delay);
  }

  void begin_response(lane &on) {
    on.response = on.done.front();
    on.done.pop_front();
    tlm::tlm_phase phase = tlm::BEGIN_RESP;
    sc_time delay;
    tlm::tlm_sync_enum reply = on.socket->nb_transport_bw(*on.response->data, phase, delay);
    if (reply == tlm::TLM_COMPLETED || (reply == tlm::TLM_UPDATED && phase == tlm::END_RESP))
      on.end_response(delay);
  }

  void serve(lane &on) {
    const sc_time &now = sc_core::sc_time_stamp();
    for (;;) {
      if (on.response_ends && on.response_time <= now)
        finish_response(on);
      else if (!on.response && !on.done.empty())
        begin_response(on);
      else if (on.request && on.request_time <= now && on.accepted < depth_)
        accept_request(on);
      else
        break;
    }
    if (on.response_ends)
      wake_at(on.response_time);
    if (on.request && on.request_time > now)
      wake_at(on.request_time);
  }

  void step() {
    if (!catch_up())
      return;
    for (const std::unique_ptr<lane> &each : lanes_)
      serve(*each);
    wake_for_model();
  }

  sectorlab_gpu *gpu_;
  unsigned depth_;
  std::vector<std::unique_ptr<lane>> lanes_;
  sc_core::sc_event wake_; // keeps only its earliest notification, so `step` repeats all of them
  sc_core::sc_event work_ended_; // the kernel, or the last of the accesses
  size_t accesses_under_way_ = 0;
  int kernel_is_running_ = 0;
  bool kernel_has_failed_ = false;
  std::set<std::string> reported_notes_;
};

} // namespace sectorlab

#endif
