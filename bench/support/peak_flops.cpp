#include "bench/support/peak_flops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bench/support/peak_flops.cpp"
#include <hwy/foreach_target.h>

#include "core/nmf/kernels/products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sunder::bench::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
namespace simd = kernels::HWY_NAMESPACE;

double runPeakFlopsLoop(std::ptrdiff_t iterationCount, bool bfloat16) {
    constexpr int accumulatorCount = simd::blockRows * simd::blockVectors;
    // The sums are stored in memory that outlives the call, so that the compiler cannot remove the loop.
    thread_local kernels::Buffer buffer(accumulatorCount * simd::lanes);
    float* result = buffer.data();
    return simd::dispatchFormat(bfloat16, [&]<class Format>(Format) {
        const simd::Vec factor = hn::Set(simd::floats, 1 / static_cast<float>(iterationCount));
        simd::Vec sums[accumulatorCount];
        SUNDER_UNROLL for (int i = 0; i < accumulatorCount; ++i) {
            sums[i] = hn::Set(simd::floats, static_cast<float>(i));
        }
        for (std::ptrdiff_t iteration = 0; iteration < iterationCount; ++iteration) {
            SUNDER_UNROLL for (simd::Vec& sum : sums) {
                sum = Format::multiplyAdd(factor, factor, sum);
            }
        }
        SUNDER_UNROLL for (int i = 0; i < accumulatorCount; ++i) {
            hn::Store(sums[i], simd::floats, result + i * simd::lanes);
        }
        return 2.0 * static_cast<double>(iterationCount * accumulatorCount * simd::lanes * Format::valuesPerWord);
    });
}

} // namespace sunder::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sunder::bench {

HWY_EXPORT(runPeakFlopsLoop);

double runPeakFlopsLoop(std::ptrdiff_t iterationCount, bool bfloat16) {
    return HWY_DYNAMIC_DISPATCH(runPeakFlopsLoop)(iterationCount, bfloat16);
}

} // namespace sunder::bench
#endif
