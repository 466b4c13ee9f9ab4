#pragma once

#include "app/views/common/analysis_page.h"
#include "app/views/common/basis_heatmaps.h"

#include <array>

namespace sunder {

/// Compares the result's dictionaries with those that Standard trains from the same seed, in the same column order.
class StandardComparisonPage : public AnalysisPage {
    Q_OBJECT

public:
    enum class Subject {
        Coherence,   ///< the coherence matrices of the result and of Standard
        Dictionaries ///< Standard's speech and noise dictionaries
    };

    StandardComparisonPage(const ViewContext& context, Subject subject);

    /// `bases` may be null.
    void setBases(BasisAnalysisPtr bases);
    [[nodiscard]] MatrixView* view(std::size_t index) const { return views_[index]; }

protected:
    void analyze(const SnapshotPtr& snapshot) override;

private:
    void showCoherence(MatrixView& view, Method method, const std::shared_ptr<const ArrangedBases>& bases);
    void showStandard(const std::shared_ptr<const ArrangedBases>& standard);

    Subject subject_;
    BasisAnalysisPtr bases_;
    std::array<MatrixView*, 2> views_;
};

} // namespace sunder
