#pragma once

#include "core/pipeline/snapshot.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QPushButton;
class QVBoxLayout;

namespace sunder {

class Player;

/// A checklist of the noise sources to adapt to: the pauses that were found, marked time ranges and noise files. It
/// does not edit the document.
class AdaptationPanel : public QWidget {
    Q_OBJECT

public:
    explicit AdaptationPanel(Player& player);

    /// Sets the result whose mixture the rows that are added from now on play their time range from.
    void setResult(SnapshotPtr result) { result_ = std::move(result); }

    /// Replaces the list with `currentNoise`, checked. If that is empty, the pauses that are added later are checked.
    void resetSources(const std::vector<AudioFileRef>& currentNoise);

    /// Lists those `pauses` of `recording` that overlap no listed time range.
    void addPauses(const std::filesystem::path& recording, const std::vector<TimeRange>& pauses);

    /// Lists `source`, checked.
    void addSource(const AudioFileRef& source);

    /// Overlapping time ranges are merged.
    [[nodiscard]] std::vector<AudioFileRef> listCheckedSources() const;

Q_SIGNALS:
    void checkedSourcesChanged();
    void accepted();
    void rejected();

private:
    struct Row {
        AudioFileRef source;
        QCheckBox* checkBox = nullptr;
        QPushButton* playButton = nullptr;
    };

    void appendRow(const AudioFileRef& source, bool isChecked);
    void refresh();

    Player& player_;
    SnapshotPtr result_ = std::make_shared<const Snapshot>();
    std::vector<Row> rows_;
    bool checksNewPauses_ = true;
    QVBoxLayout* rowLayout_;
    QLabel* summary_;
    QPushButton* addFilesButton_;
    QPushButton* acceptButton_;
};

} // namespace sunder
