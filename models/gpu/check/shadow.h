// A shadow copy of memory, which says what each load may return.
//
// Real kernels race and L1s are not coherent, so stores are ordered as L2 accepts them. An SM sees
// its own stores. It may see another's late, until its next fence or the kernel's end. It never
// sees a byte that nobody wrote. An atomic returns exactly what the store before it left.
// Bytes are compared by value, so one wrong byte in 256 passes by chance.
#pragma once

#include "models/dram/memory.h"
#include "models/mmu/pages.h"
#include "tlm/payload.h"
#include "tlm/util/index.h"

// What a load may rely on, as of when it was issued.
typedef struct sl_shadow_ticket {
  uint32_t issued_at, synchronised_at; // in writes
  bool exact;                          // of an atomic: only `own` will do
  sl_line_data own;                    // the SM's own bytes that L2 has not had yet
} sl_shadow_ticket;

typedef struct sl_shadow {
  const sl_pages *pages;
  sl_index sectors;               // by virtual address
  struct sl_shadow_write *writes; // of this kernel, numbered from 1
  uint32_t write_count, write_capacity;
  uint32_t synchronised_at[SL_MAX_SMS];
  uint64_t loads_checked;
} sl_shadow;

void sl_shadow_init(sl_shadow *shadow, const sl_pages *pages);
void sl_shadow_free(sl_shadow *shadow);

// Each of these fails with SL_CHECK_FAILED if data has been lost, invented or reordered.

// An SM sends a request to its L1.
bool sl_shadow_issue(sl_shadow *shadow, const sl_payload *request, sl_shadow_ticket *ticket,
                     sl_error *error);
// A store or an atomic takes its place in L2's order.
bool sl_shadow_order(sl_shadow *shadow, const sl_payload *write, sl_shadow_ticket *ticket,
                     sl_error *error);
// A load or an atomic returns.
bool sl_shadow_return(sl_shadow *shadow, const sl_payload *load, const sl_shadow_ticket *ticket,
                      sl_error *error);
// Every store must have reached L2.
bool sl_shadow_end_kernel(sl_shadow *shadow, sl_error *error);
// With L2 flushed, memory must hold every store.
bool sl_shadow_compare(const sl_shadow *shadow, const sl_memory *memory, uint32_t line_bytes,
                       sl_error *error);
