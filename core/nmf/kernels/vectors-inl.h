// The kernels' vector type, and operations on it that Highway lacks. Highway includes this file once for each
// instruction set.
#if defined(SUNDER_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SUNDER_VECTORS_INL_H
#undef SUNDER_VECTORS_INL_H
#else
#define SUNDER_VECTORS_INL_H
#endif

#include "core/nmf/kernels/kernels.h"

#include <hwy/highway.h>

#include <iterator>
#include <numbers>

#define SUNDER_UNROLL _Pragma("GCC unroll 32")
#define SUNDER_INLINE __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace sunder::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Vec = hn::Vec<Floats>;

inline constexpr Floats floats;
inline constexpr Size lanes = hn::MaxLanes(floats);

/// Transposes a lanes x lanes matrix of 32-bit words in registers.
HWY_INLINE void transpose([[maybe_unused]] Vec (&square)[lanes]) {
#if HWY_TARGET != HWY_SCALAR
    SUNDER_UNROLL for (Size width = 1; width < lanes; width *= 2) {
        Vec next[lanes];
        SUNDER_UNROLL for (Size i = 0; i < lanes / 2; ++i) {
            next[i] = hn::ConcatEven(floats, square[2 * i + 1], square[2 * i]);
            next[i + lanes / 2] = hn::ConcatOdd(floats, square[2 * i + 1], square[2 * i]);
        }
        SUNDER_UNROLL for (Size i = 0; i < lanes; ++i) {
            square[i] = next[i];
        }
    }
#endif
}

/// Returns the natural logarithm with an absolute error below 3e-6. It is finite at 0. Highway's Log needs a division
/// and twice as many operations.
HWY_INLINE Vec computeLogarithm(Vec x) {
    const hn::RebindToSigned<Floats> integers;
    const auto bits = hn::BitCast(integers, x);
    const auto exponent = hn::ShiftRight<23>(hn::Sub(bits, hn::Set(integers, 0x3f3504f3))); // the bits of sqrt(1/2)
    const Vec f = hn::Sub(hn::BitCast(floats, hn::Sub(bits, hn::ShiftLeft<23>(exponent))), hn::Set(floats, 1));
    // A least-squares fit to log(1 + f) / f for 1 + f from sqrt(1/2) to sqrt(2), highest power first.
    constexpr float coefficients[] = {-0.13440800F, 0.21937019F, -0.25572203F, 0.33273853F, -0.49982488F, 1};
    Vec sum = hn::Set(floats, coefficients[0]);
    SUNDER_UNROLL for (std::size_t i = 1; i < std::size(coefficients); ++i) {
        sum = hn::MulAdd(sum, f, hn::Set(floats, coefficients[i]));
    }
    return hn::MulAdd(sum, f, hn::Mul(hn::ConvertTo(floats, exponent), hn::Set(floats, std::numbers::ln2_v<float>)));
}

} // namespace sunder::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
