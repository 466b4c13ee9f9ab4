#pragma once

#include "core/features/experiment/summary.h"
#include "core/features/report/table.h"

#include <QAbstractTableModel>

namespace sunder {

class ExperimentController;

/// The summary of one score: a row for each SNR and noise, and a column for each condition.
class SummaryModel : public QAbstractTableModel {
public:
    /// `controller` must outlive the model.
    SummaryModel(const ExperimentController& controller, QObject* parent);

    void setQuantity(SummaryQuantity quantity);
    [[nodiscard]] SummaryQuantity quantity() const { return quantity_; }

    [[nodiscard]] Slice getSlice(const QModelIndex& index) const;

    /// The shown values without the ▼ marks, which would make a spreadsheet read them as text.
    [[nodiscard]] Table makeTable() const;

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void emitAllDataChanged();
    [[nodiscard]] std::optional<Average> findShownAverage(const Slice& slice) const;
    [[nodiscard]] QString formatCell(const Slice& slice) const;
    [[nodiscard]] QString formatDetails(const Slice& slice) const;
    [[nodiscard]] QString formatRowName(int row) const;
    [[nodiscard]] bool isMarkedWorse(const Slice& slice) const;

    const ExperimentResults& results_;
    const Summary& summary_;
    std::vector<int> noiseRows_;
    int scoreColumn_ = 0;
    SummaryQuantity quantity_ = SummaryQuantity::Mean;
};

} // namespace sunder
