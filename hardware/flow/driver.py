"""The C driver on a simulated core, with integers in place of its byte arrays."""

import ctypes

from .designs import Design
from .simulate import Model, driver

Numbers = tuple[int, ...]

# How many field elements each function gives. `g2_encode` and `g2_agree` give 32 bytes.
_RESULTS = {"field": 1, "point": 2, "multiply": 2, "decrypt": 2, "encrypt": 4, "g2": 4}
_GENUS2 = 3


class Refused(Exception):
    """The driver returned another status than HECATE_HW_OK."""

    def __init__(self, status: int, text: str) -> None:
        super().__init__(text)
        self.status = status


class Bus(ctypes.Structure):
    """`hecate_hw_bus`."""

    _fields_ = tuple((name, ctypes.c_void_p) for name in ("read", "write", "context"))


class Handle(ctypes.Structure):
    """`hecate_hw`."""

    _fields_ = (("bus", Bus), ("kind", ctypes.c_int), ("cycles", ctypes.c_uint32))


class Core:
    """Arguments are scalars (integers), points and divisors (tuples), or bytes as they are."""

    def __init__(self, design: Design) -> None:
        self.model = Model(design)
        self.library = ctypes.CDLL(str(driver()))
        self.library.hecate_hw_describe.restype = ctypes.c_char_p
        self.handle = Handle()
        access = (self.model.library.model_read, self.model.library.model_write)
        bus = Bus(
            *(ctypes.cast(function, ctypes.c_void_p) for function in access), self.model.handle
        )
        self._check(self.library.hecate_hw_open(ctypes.byref(self.handle), bus))

    @property
    def cycles(self) -> int:
        """What the last command took, by the core's own counter."""
        return int(self.handle.cycles)

    def call(self, name: str, *arguments: int | Numbers | bytes) -> Numbers:
        """The field elements that `hecate_hw_<name>` gives."""
        data = self.call_for_bytes(name, *arguments)
        count = _RESULTS[name.split("_")[0]]
        if self.handle.kind == _GENUS2:
            return tuple(int.from_bytes(data[16 * i : 16 * i + 16], "little") for i in range(count))
        return tuple(int.from_bytes(data[32 * i : 32 * i + 32], "big") for i in range(count))

    def call_for_bytes(self, name: str, *arguments: int | Numbers | bytes) -> bytes:
        """The output of `hecate_hw_<name>`, padded with zeros to 128 bytes."""
        out = ctypes.create_string_buffer(128)
        function = getattr(self.library, f"hecate_hw_{name}")
        self._check(function(ctypes.byref(self.handle), out, *map(self._bytes, arguments)))
        return out.raw

    def _bytes(self, argument: int | Numbers | bytes) -> bytes:
        if isinstance(argument, bytes):
            return argument
        if isinstance(argument, int):
            return argument.to_bytes(32, "little" if self.handle.kind == _GENUS2 else "big")
        if self.handle.kind == _GENUS2:
            return b"".join(number.to_bytes(16, "little") for number in argument)
        return b"".join(number.to_bytes(32, "big") for number in argument)

    def _check(self, status: int) -> None:
        if status:
            raise Refused(status, self.library.hecate_hw_describe(status).decode())
