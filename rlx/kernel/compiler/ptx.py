"""The compiler's second target: PTX for an NVIDIA GPU. Making it needs no GPU."""

import math
import re
from typing import Any

import llvmlite.binding as llvm
from numba.core.compiler_lock import global_compiler_lock

from rlx.kernel.compiler.build import (
    assigned_by,
    assigned_flags,
    link,
    optimise,
    translations_of,
    undefined_names,
)
from rlx.kernel.gpu.placement import ENTRY, FAILED, FINISHED, RUNNING, CpuOnlyError, Placement
from rlx.kernel.machine import CallState

TRIPLE = "nvptx64-nvidia-cuda"
OLDEST_CARD = "sm_70", "+ptx70"  # the driver compiles this for any later one
COPIED_BYTES = 64  # LLVM makes a loop over single bytes of a much longer copy

# A thread's CallState is followed by the addresses of its objects, its record and its local arrays.
STATE = CallState.place.offset + 8
STOP, OBJECTS, RECORD, LOCAL = CallState.should_stop.offset, STATE, STATE + 8, STATE + 16

# A link in the record is an offset. Once a field's own offset is constant, LLVM reads its link from @fixed.
ADDRESSING = f"""
define ptr @rlx.from_state(ptr %state, i64 %place) alwaysinline {{
  %slot = getelementptr inbounds i8, ptr %state, i64 %place
  %address = load ptr, ptr %slot
  ret ptr %address
}}
define i64 @rlx.offset(ptr %state, ptr %address) alwaysinline {{
  %objects = call ptr @rlx.from_state(ptr %state, i64 {OBJECTS})
  %from = ptrtoint ptr %objects to i64
  %to = ptrtoint ptr %address to i64
  %offset = sub i64 %to, %from
  ret i64 %offset
}}
define i64 @rlx.look_up(ptr %table, ptr %state, ptr %field) alwaysinline {{
  %offset = call i64 @rlx.offset(ptr %state, ptr %field)
  %entry = getelementptr inbounds i8, ptr %table, i64 %offset
  %value = load i64, ptr %entry, align 8
  ret i64 %value
}}
define i64 @rlx.own_length(ptr %state, ptr %field, i64 %word) alwaysinline {{
  %length = call i64 @rlx.look_up(ptr @fixed, ptr %state, ptr %field)
  ret i64 %length
}}
define ptr @rlx.object(ptr %state, ptr %field, ptr %word, i1 %assigned) alwaysinline {{
  %first = call i64 @rlx.look_up(ptr @fixed, ptr %state, ptr %field)
  %present = ptrtoint ptr %word to i64
  %offset = select i1 %assigned, i64 %present, i64 %first
  %objects = call ptr @rlx.from_state(ptr %state, i64 {OBJECTS})
  %object = getelementptr inbounds i8, ptr %objects, i64 %offset
  ret ptr %object
}}
define ptr @rlx.object_word(ptr %state, ptr %object) alwaysinline {{
  %offset = call i64 @rlx.offset(ptr %state, ptr %object)
  %word = inttoptr i64 %offset to ptr
  ret ptr %word
}}
define ptr @rlx.own_array(ptr %state, ptr %field, ptr %word) alwaysinline {{
  %offset = call i64 @rlx.look_up(ptr @fixed, ptr %state, ptr %field)
  %record = call ptr @rlx.from_state(ptr %state, i64 {RECORD})
  %in_record = getelementptr inbounds i8, ptr %record, i64 %offset
  %local_offset = call i64 @rlx.look_up(ptr @local_offsets, ptr %state, ptr %field)
  %local = call ptr @rlx.from_state(ptr %state, i64 {LOCAL})
  %copy = getelementptr i8, ptr %local, i64 %local_offset
  %is_copied = icmp sge i64 %local_offset, 0
  %array = select i1 %is_copied, ptr %copy, ptr %in_record
  ret ptr %array
}}
define ptr @rlx.shared_array(ptr %word) alwaysinline {{
  %global = addrspacecast ptr %word to ptr addrspace(1)
  %number = ptrtoint ptr addrspace(1) %global to i64
  %known = inttoptr i64 %number to ptr addrspace(1)
  %array = addrspacecast ptr addrspace(1) %known to ptr
  ret ptr %array
}}
define double @sqrt(double %x) alwaysinline {{
  %root = call double @llvm.sqrt.f64(double %x)
  ret double %root
}}
define i64 @rlx.opaque(i64 %x) alwaysinline {{ ret i64 %x }}
define void @rlx.prefetch(ptr %address) alwaysinline {{ ret void }}
define i8 @rlx.should_stop(ptr %state) alwaysinline {{
  %flag = call ptr @rlx.from_state(ptr %state, i64 {STOP})
  %answer = load volatile i8, ptr %flag
  ret i8 %answer
}}
"""

# Calls a translated function on one run. Its result is the function's, or -1 if that raised.
CALL = f"""
declare i32 @translated(ptr, ptr, ptr, i64)
define i64 @NAME(ptr APART %objects, ptr APART %record, ptr APART %local, ptr %stop, i64 %steps) INLINE {{
  %state = alloca [{LOCAL + 8} x i8], align 8
  %runs = alloca ptr, align 8
  %result = alloca i64, align 8
  store [{LOCAL // 8 + 1} x i64] zeroinitializer, ptr %state, align 8
  %stop_slot = getelementptr inbounds i8, ptr %state, i64 {STOP}
  store ptr %stop, ptr %stop_slot
  %objects_slot = getelementptr inbounds i8, ptr %state, i64 {OBJECTS}
  store ptr %objects, ptr %objects_slot
  %record_slot = getelementptr inbounds i8, ptr %state, i64 {RECORD}
  store ptr %record, ptr %record_slot
  %local_slot = getelementptr inbounds i8, ptr %state, i64 {LOCAL}
  store ptr %local, ptr %local_slot
  store ptr %objects, ptr %runs
  %code = call i32 @translated(ptr %result, ptr %state, ptr %runs, i64 %steps)
  %has_raised = icmp ne i32 %code, 0
  %returned = load i64, ptr %result
  %outcome = select i1 %has_raised, i64 -1, i64 %returned
  ret i64 %outcome
}}
"""

# Each thread takes up to so many steps of its run. Between segments it works on the record itself.
KERNEL = f"""
declare i64 @in_segment(ptr, ptr, ptr, ptr, i64)
declare i64 @between_segments(ptr, ptr, ptr, ptr, i64)
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define ptx_kernel void @{ENTRY}(ptr %records, ptr %statuses, ptr %stop, i64 %count, i64 %steps) {{
start:
  %objects = alloca [OBJECT_BYTES x i8], align 64
  %local = alloca [LOCAL_BYTES x i8], align 64
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %block_size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %first = mul i32 %block, %block_size
  %narrow = add i32 %first, %thread
  %run = zext i32 %narrow to i64
  %record = getelementptr [STRIDE x i8], ptr %records, i64 %run
  %status = getelementptr i8, ptr %statuses, i64 %run
  %exists = icmp ult i64 %run, %count
  br i1 %exists, label %look, label %done
look:
  %before = load i8, ptr %status
  %is_running = icmp eq i8 %before, {RUNNING}
  br i1 %is_running, label %between, label %done
between:
  %left = phi i64 [%steps, %look], [%rest, %segment]
  %goes_on = call i64 @between_segments(ptr %record, ptr %record, ptr null, ptr %stop, i64 %left)
  switch i64 %goes_on, label %ready [i64 0, label %finished i64 -1, label %failed]
ready:
  %has_time = icmp sgt i64 %left, 0
  br i1 %has_time, label %segment, label %done
segment:
  COPY_IN
  %rest = call i64 @in_segment(ptr %objects, ptr %record, ptr %local, ptr %stop, i64 %left)
  COPY_OUT
  %has_raised = icmp slt i64 %rest, 0
  br i1 %has_raised, label %failed, label %between
finished:
  store i8 {FINISHED}, ptr %status
  br label %done
failed:
  store i8 {FAILED}, ptr %status
  br label %done
done:
  ret void
}}
"""


@global_compiler_lock
def build_ptx(in_segment: Any, between_segments: Any, placement: Placement) -> str:
    """`in_segment(runs, steps)` returns the steps left over, and `between_segments` whether a run goes on."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(TRIPLE).create_target_machine(*OLDEST_CARD, opt=3)
    header = f'target triple = "{TRIPLE}"\ntarget datalayout = "{machine.target_data}"\n'
    hot, rare = translations_of([in_segment, between_segments], placement.layout, False)
    common = header + ADDRESSING + assigned_flags(hot, rare) + _table("fixed", placement.fixed)

    module = llvm.parse_assembly(header + _kernel(placement, assigned_by(hot)))
    for name, entry in ("in_segment", hot), ("between_segments", rare):
        is_hot = entry is hot
        call = _filled(
            CALL, NAME=name, APART="noalias" * is_hot, INLINE="alwaysinline" if is_hot else "noinline"
        )
        part = link(entry, "translated", common + _local_offsets(placement, is_hot) + call, inline_all=is_hot)
        optimise(part, machine, visible=name)
        look_ups = math.inf
        while is_hot and 0 < (left := str(part).count("@fixed,")) < look_ups:
            look_ups = left  # each round folds the links of the objects that the last one found
            optimise(part, machine, visible=name)
        module.link_in(part)
    optimise(module, machine, visible=ENTRY)
    _check_supported(module)
    return machine.emit_assembly(module)


def _filled(template: str, **values: Any) -> str:
    return re.sub("|".join(rf"\b{name}\b" for name in values), lambda name: str(values[name[0]]), template)


def _table(name: str, words: Any) -> str:
    return (
        f"\n@{name} = constant [{len(words)} x i64] [{', '.join(f'i64 {word}' for word in words)}], align 8"
    )


def _local_offsets(placement: Placement, is_in_use: bool) -> str:
    """For each word that links to an array: where its local copy is, or -1."""
    copies = {offset: local for offset, local, _ in placement.local_arrays if is_in_use}
    return _table("local_offsets", [copies.get(word, -1) for word in placement.fixed])


def _kernel(placement: Placement, assigned: set[str]) -> str:
    """Only what may have changed is copied back, so that the rest need not stay in registers."""
    spans = [
        ("objects", offset, offset, size, name in assigned) for name, offset, size in placement.attributes
    ]
    spans += [("local", *array, True) for array in placement.local_arrays]
    inward, outward = [], []
    for copy, offset, local, size, may_change in spans:
        for start in range(0, size, COPIED_BYTES):
            there, here = f"%at{offset + start}", f"%{copy}{local + start}"
            move = "call void @llvm.memcpy.p0.p0.i64(ptr align 8 {}, ptr align 8 {}, i64 {}, i1 0)"
            inward += [
                f"{there} = getelementptr inbounds i8, ptr %record, i64 {offset + start}",
                f"{here} = getelementptr inbounds i8, ptr %{copy}, i64 {local + start}",
                move.format(here, there, min(size - start, COPIED_BYTES)),
            ]
            outward += [move.format(there, here, min(size - start, COPIED_BYTES))] * may_change
    return _filled(
        KERNEL,
        OBJECT_BYTES=8 * len(placement.fixed),
        LOCAL_BYTES=sum(size for *_, size in placement.local_arrays),
        STRIDE=placement.stride,
        COPY_IN="\n".join(inward),
        COPY_OUT="\n".join(outward),
    )


def _check_supported(module: llvm.ModuleRef) -> None:
    """LLVM would abort on some of these, and silently give other bits for the rest."""
    has_instruction = re.compile(
        r"llvm\.(nvvm|mem|lifetime|assume|expect|experimental\.noalias|vector\.reduce|[su]m(in|ax)\.|abs\.|[su]cmp"
        r"|ct|fsh|bswap|[su]\w+\.(with\.overflow|sat)|is\.fpclass|fma\.|fabs|sqrt|floor|ceil|trunc|rint|copysign)"
    )
    text = str(module)
    lacking = [name for name in undefined_names(module) if not has_instruction.match(name)]
    if lacking or " frem " in text:
        name = (
            lacking[0].removeprefix("llvm.").removeprefix("numba_").partition(".")[0] if lacking else "fmod"
        )
        raise CpuOnlyError(f"it calls the C library's {name}")
    if re.search(r"(load|store) (<\d+ x )?double>?[^\n]*, align [124]\b", text):
        raise CpuOnlyError("it has a structured array that is not aligned")
