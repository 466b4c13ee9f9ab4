#pragma once

#include "app/views/common/analysis_page.h"
#include "core/features/analysis/error_curves.h"

class QComboBox;

namespace sunder {

class ClipButton;
class ElidedLabel;
class MatrixView;

/// Shows speech and noise (rows), each reconstructed from each dictionary (columns).
class ReconstructionPage : public AnalysisPage {
    Q_OBJECT

public:
    explicit ReconstructionPage(const ViewContext& context);

protected:
    void analyze(const SnapshotPtr& snapshot) override;

private:
    struct Cell {
        MatrixView* reconstruction = nullptr;
        MatrixView* errors = nullptr;
        ClipButton* play = nullptr;
    };

    /// The result of the background job.
    struct Result {
        std::shared_ptr<const CrossReconstruction> cells; ///< null if there is no audio to reconstruct
        const Matrix* largestErrorMap = nullptr;
        QString audioDescription;
    };

    static Result computeResult(Pipeline& pipeline, const Snapshot& snapshot, bool preferHeldOut,
                                const TaskContext& taskContext);
    QLayout* makeToolbar();
    QLayout* makeCell(Source sound, Source dictionary);
    void connectPlayheads(const ClipButton& button, Source sound);
    void showResult(const Result& result);

    QComboBox* audioSelector_;
    ElidedLabel* audioDescriptionLabel_;
    PerSource<ClipButton*> originals_{};
    PerSource<PerSource<Cell>> cells_;
};

/// "validation audio" or "test audio".
QString getHeldOutAudioLabel(HeldOutAudio::Kind kind);

} // namespace sunder
