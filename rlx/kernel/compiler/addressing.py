"""What depends on the target. Translated code calls these functions, and each target defines them.

Most turn a word of the record into an address or a length. On a CPU the word is that already.
"""

from typing import Any

from llvmlite import ir

from rlx.kernel.compiler import memory
from rlx.kernel.compiler.kinds import ADDRESS, I1, I8, I64
from rlx.kernel.machine import CallState

ASSIGNED = "rlx.assigned."  # and an attribute's name: a constant that says whether any code assigns it

ON_CPU = f"""
define ptr @rlx.object(ptr %state, ptr %field, ptr %word, i1 %assigned) alwaysinline {{ ret ptr %word }}
define ptr @rlx.object_word(ptr %state, ptr %object) alwaysinline {{ ret ptr %object }}
define ptr @rlx.own_array(ptr %state, ptr %field, ptr %word) alwaysinline {{ ret ptr %word }}
define ptr @rlx.shared_array(ptr %word) alwaysinline {{ ret ptr %word }}
define i64 @rlx.own_length(ptr %state, ptr %field, i64 %word) alwaysinline {{ ret i64 %word }}
define i64 @rlx.opaque(i64 %x) alwaysinline {{
  %same = call i64 asm "", "=r,0"(i64 %x)
  ret i64 %same
}}
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
define void @rlx.prefetch(ptr %address) alwaysinline {{
  call void @llvm.prefetch.p0(ptr %address, i32 0, i32 3, i32 1)
  ret void
}}
define i8 @rlx.should_stop(ptr %state) alwaysinline {{
  %slot = getelementptr i8, ptr %state, i64 {CallState.should_stop.offset}
  %ask = load ptr, ptr %slot
  %answer = call i8 %ask()
  ret i8 %answer
}}
"""


def _state(lower: Any) -> Any:
    return lower.builder.bitcast(lower.call_state, ADDRESS)


def object_at(lower: Any, field: Any, name: str) -> Any:
    b = lower.builder
    lower.library.references.add(name)
    flag = b.module.globals.get(ASSIGNED + name) or ir.GlobalVariable(b.module, I1, ASSIGNED + name)
    word = memory.load(b, ADDRESS, field, f"attribute {name}")
    return memory.call(b, "rlx.object", ADDRESS, _state(lower), field, word, b.load(flag))


def store_object(lower: Any, address: Any, field: Any, name: str) -> None:
    word = memory.call(lower.builder, "rlx.object_word", ADDRESS, _state(lower), address)
    memory.store(lower.builder, word, field, f"attribute {name}")


def array_at(lower: Any, field: Any, is_own: bool) -> Any:
    word = memory.load_fixed(lower.builder, ADDRESS, field)
    if is_own:
        return memory.call(lower.builder, "rlx.own_array", ADDRESS, _state(lower), field, word)
    return memory.call(lower.builder, "rlx.shared_array", ADDRESS, word)


def length_at(lower: Any, field: Any, is_own: bool) -> Any:
    word = memory.load_fixed(lower.builder, I64, field)
    return memory.call(lower.builder, "rlx.own_length", I64, _state(lower), field, word) if is_own else word


def opaque(lower: Any, word: Any) -> Any:
    """The same integer, of which the optimiser then knows nothing."""
    return memory.call(lower.builder, "rlx.opaque", I64, word)


def prefetch(lower: Any, address: Any) -> None:
    memory.call(lower.builder, "rlx.prefetch", ir.VoidType(), address)


def should_stop(lower: Any) -> Any:
    answer = memory.call(lower.builder, "rlx.should_stop", I8, _state(lower))
    return lower.builder.icmp_unsigned("!=", answer, I8(0))
