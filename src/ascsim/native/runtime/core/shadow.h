// Follows uninitialised bytes as instructions execute.
//
// The trace holds no data, so it cannot say where Gather or Select sent a byte, nor that a raw
// pointer has written one. That is why this much of a check runs here.
#pragma once

#include "ascsim/core/instruction.h"
#include "core/memory.h"

namespace ascsim {

// A shadow byte is 0, kFresh (never written), or the index of the line that first read it.
constexpr uint8_t kFresh = 1;

// Updates the shadow of `writes`, and says whether anything read was uninitialised.
bool Propagate(const Opcode& op, Views writes, Views reads);
// The same for one element that the scalar unit reads or writes.
void CheckScalar(const View& view, uint8_t* shadow, Mode mode);
// Reports uninitialised values that a kernel stored in bytes which the host now takes.
void CheckOutput(Allocation& allocation, int64_t start, int64_t bytes);
// What a value that the current call computes from a kFresh byte is marked with.
uint8_t MarkOfThisLine();
// What a result that the current call stores in `memory` takes from a source marked `mark`.
uint8_t PassedOn(uint8_t mark, Memory memory);
void ForgetOrigins();

}  // namespace ascsim
