"""sectorlab's reference models, contract checkers and stimulus, for a test bench in Python.

    model = Part("model", "hash")
    model.set(masks_i=0x80, count_i=2, address_i=0x180)
    model.tick()
    print(model["index_o"])

This wraps libsectorlab_dpi.so, whose header sectorlab/dpi.h says what each part does.
"""
import ctypes
import pathlib

# The installation fills in the way from this file to the library.
_library = ctypes.CDLL(
    str(pathlib.Path(__file__).resolve().parent / "@lib_from_python@" / "libsectorlab_dpi.so.0")
)
_library.sectorlab_dpi_open.restype = ctypes.c_void_p
_library.sectorlab_dpi_message.restype = ctypes.c_char_p
_library.sectorlab_dpi_port.restype = ctypes.c_char_p
_library.sectorlab_dpi_checked.restype = ctypes.c_longlong


class Failure(AssertionError):
    """A broken contract, a mismatch or a wrong input, with its cycle; or a wrong argument."""


class Part:
    """A "model", "contract", "lockstep" or "stimulus" for a block, such as "merge" at "16x128"."""

    def __init__(self, part: str, block: str, size: object = "", latency: int = 0, name: str = ""):
        words = [text.encode() for text in (part, block, str(size))]
        self._handle = ctypes.c_void_p(_library.sectorlab_dpi_open(*words, latency, name.encode()))
        self.bits: dict[str, int] = {}  # of each port
        while port := _library.sectorlab_dpi_port(self._handle, len(self.bits)):
            self.bits[port.decode()] = _library.sectorlab_dpi_bits(self._handle, port)
        self.outputs = [port for port in self.bits if port.endswith("_o")]
        self.inputs = [port for port in self.bits if port not in self.outputs]
        self._check()

    def _check(self) -> None:
        if message := _library.sectorlab_dpi_message(self._handle):
            raise Failure(message.decode(errors="replace"))

    def _bytes(self, port: str) -> int:
        return (self.bits[port] + 31) // 32 * 4

    def __getitem__(self, port: str) -> int:
        value = ctypes.create_string_buffer(self._bytes(port))
        _library.sectorlab_dpi_get(self._handle, port.encode(), value)
        self._check()
        return int.from_bytes(value.raw, "little")

    def __setitem__(self, port: str, value: int) -> None:
        if value >> self.bits[port]:
            raise ValueError(f"{value} does not fit the {self.bits[port]} bits of {port}")
        raw = value.to_bytes(self._bytes(port), "little")
        _library.sectorlab_dpi_set(self._handle, port.encode(), raw)

    def set(self, **values: int) -> None:
        for port, value in values.items():
            self[port] = value

    def seed(self, seed: int) -> None:
        _library.sectorlab_dpi_seed(self._handle, seed)
        self._check()

    def evaluate(self) -> bool:
        is_valid = bool(_library.sectorlab_dpi_evaluate(self._handle))
        self._check()
        return is_valid

    def tick(self) -> None:
        _library.sectorlab_dpi_tick(self._handle)
        self._check()

    @property
    def checked(self) -> int:
        return int(_library.sectorlab_dpi_checked(self._handle))

    def __del__(self) -> None:
        _library.sectorlab_dpi_close(self._handle)
