#pragma once

#include "app/views/common/analysis_page.h"
#include "app/views/common/basis_heatmaps.h"

class QPushButton;

namespace sunder {

class ClipButton;
class CurvePlot;
class ElidedLabel;

/// Shows the selected basis: its spectrum, its activation, its component of the mixture, and the mute and solo buttons.
class BasisPage : public AnalysisPage {
    Q_OBJECT

public:
    explicit BasisPage(const ViewContext& context);

    /// `bases` may be null.
    void setBasis(BasisAnalysisPtr bases, BasisId basis);
    [[nodiscard]] MatrixView* componentView() const { return componentView_; }

protected:
    void analyze(const SnapshotPtr& snapshot) override;

private:
    QLayout* makeButtonRow();
    void updateButtons();
    void showCurves();
    void setMuted(bool muted);
    void setSolo(bool solo);
    [[nodiscard]] std::vector<int> listSiblingRows() const;
    [[nodiscard]] QString formatBasisName() const;

    BasisAnalysisPtr bases_;
    BasisId basis_;
    ElidedLabel* statisticsLabel_;
    ClipButton* playButton_;
    QPushButton* soloButton_;
    QPushButton* muteButton_;
    QPushButton* unmuteAllButton_;
    CurvePlot* spectrum_;
    MatrixView* componentView_;
    CurvePlot* activation_;
};

} // namespace sunder
