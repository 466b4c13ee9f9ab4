#include "core/methods/cre/cre.h"
#include "core/methods/log_mmse/log_mmse.h"
#include "core/methods/oracle/oracle.h"
#include "core/methods/ortho/ortho.h"
#include "core/methods/refined/refined.h"
#include "core/methods/sparse/sparse.h"
#include "core/methods/spectral_subtraction/spectral_subtraction.h"
#include "core/methods/standard/standard.h"
#include "core/methods/universal/universal.h"
#include "core/methods/wiener/wiener.h"
#include "core/model/attenuation_limit.h"

#include <array>

namespace sunder {

std::span<const MethodDescriptor> getMethods() {
    static const std::array methods = [] {
        std::array descriptors{
            describeStandard(),
            describeSparse(),
            describeOrtho(),
            describeCre(),
            describeRefined(),
            describeUniversal(),
            describeSpectralSubtraction(),
            describeWiener(),
            describeLogMmse(),
            describeOracleIrm(),
            describeOracleIbm(),
        };
        // makeMaskEstimator() applies this parameter to every method.
        for (MethodDescriptor& descriptor : descriptors) {
            descriptor.parameterKeys.push_back(maxAttenuationKey);
        }
        return descriptors;
    }();
    return methods;
}

} // namespace sunder
