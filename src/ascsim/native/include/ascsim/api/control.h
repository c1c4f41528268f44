// The CTRL register.
#pragma once

#include "ascsim/core/scalar_unit.h"

namespace AscendC {

template <int8_t startBit, int8_t endBit>
int64_t GetCtrlSpr() {
    static_assert(0 <= startBit && startBit <= endBit && endBit < 64, "no such bits in CTRL");
    return ascsim::State<ascsim::ControlRegister>().Get({startBit, endBit});
}

template <int8_t startBit, int8_t endBit>
void SetCtrlSpr(int64_t value, ascsim::Site site = {}) {
    static_assert(0 <= startBit && startBit <= endBit && endBit < 64, "no such bits in CTRL");
    const ascsim::Call call(site);
    ascsim::WriteControl({startBit, endBit}, value);
}

template <int8_t startBit, int8_t endBit>
void ResetCtrlSpr(ascsim::Site site = {}) {
    const ascsim::Call call(site);
    constexpr ascsim::ControlRegister::Field field{startBit, endBit};
    SetCtrlSpr<startBit, endBit>(ascsim::ControlRegister().Get(field));
    ascsim::State<ascsim::ControlRegister>().written &= ~field.Mask();
}

enum class SaturationMode : uint8_t { FLOAT, CAST };

}  // namespace AscendC

namespace ascsim {

// The bit that turns a kind of saturation off.
constexpr ControlRegister::Field FieldOf(AscendC::SaturationMode mode) {
    return mode == AscendC::SaturationMode::FLOAT ? ControlRegister::kFloatOverflows
                                                  : ControlRegister::kCastsTruncate;
}

}  // namespace ascsim

namespace AscendC {

template <SaturationMode mode>
void SetSaturationFlag(bool enableSat) {
    ascsim::State<ascsim::ControlRegister>().Set(ascsim::FieldOf(mode), !enableSat);
}

template <SaturationMode mode>
bool GetSaturationFlag() {
    return !ascsim::State<ascsim::ControlRegister>().Get(ascsim::FieldOf(mode));
}

}  // namespace AscendC
