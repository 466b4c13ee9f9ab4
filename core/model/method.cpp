#include "core/model/method.h"

#include <algorithm>

namespace sunder {

bool MethodDescriptor::usesParameter(std::string_view parameterKey) const {
    return std::ranges::contains(parameterKeys, parameterKey);
}

Method MethodDescriptor::getInitialMethod() const {
    const auto* refining = std::get_if<RefiningTrainer>(&trainer);
    return refining != nullptr ? refining->initialMethod : method;
}

const Trainer& MethodDescriptor::getInitialTrainer() const {
    return getInitialMethod() == method ? trainer : getMethod(getInitialMethod()).trainer;
}

const MethodDescriptor& getMethod(Method method) {
    return *std::ranges::find(getMethods(), method, &MethodDescriptor::method);
}

const TuningAxis& getSparsityAxis() {
    static const TuningAxis axis{"sparsity", {0.5, 1, 2, 5, 10, 20}};
    return axis;
}

} // namespace sunder
