#pragma once

#include "app/session/job_runner.h"
#include "core/dataset/corpus.h"

#include <QWidget>

#include <string>
#include <vector>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QListWidget;
class QSpinBox;
class QVBoxLayout;

namespace sunder {

class AudioFilePicker;

/// The controls that select an experiment's corpus, with a description of its splits.
class CorpusForm : public QWidget {
    Q_OBJECT

public:
    CorpusForm();

    /// The request as entered, which may be incomplete.
    [[nodiscard]] CorpusRequest makeRequest() const;

    /// Like makeRequest(), but throws an Error that names the missing input.
    [[nodiscard]] CorpusRequest requireCompleteRequest() const;

    void setRequest(const CorpusRequest& request);

    /// Sets the corpus of the kind "Loaded audio", which is selected unless the user has chosen another corpus.
    void setLoadedAudio(const CorpusRequest& request);

    /// If the loaded audio is selected, keeps its present files, so that setLoadedAudio() no longer changes them.
    void detachFromLoadedAudio();

    /// These two describe the selected kind also while its required fields are empty.
    [[nodiscard]] bool isPaired() const;
    [[nodiscard]] bool lacksTrainingAudio() const;

    /// The stem of a default name for the output directory. Empty if there is none.
    [[nodiscard]] QString suggestName() const;

    /// False while the corpus is being listed.
    [[nodiscard]] bool isIdle() const { return !noiseListRunner_.isBusy() && !descriptionRunner_.isBusy(); }

Q_SIGNALS:
    void changed();

private:
    /// The indices of `kindSelector_`. FixedFiles is a request that the fields cannot express, and is listed only once
    /// there is one.
    enum class Kind { LoadedAudio, CorpusDirectory, SpeechDirectory, PairedDirectories, FixedFiles };

    void addCorpusDirectoryPage(QVBoxLayout& layout);
    void addSpeechDirectoryPage(QVBoxLayout& layout);
    void addPairedDirectoriesPage(QVBoxLayout& layout);
    QVBoxLayout& addPage(QVBoxLayout& layout, Kind kind);
    void connectControls();
    [[nodiscard]] Kind getKind() const;
    void selectKind(Kind kind);
    void selectFixedFiles(const CorpusRequest& request);
    void setNoiseFiles(const std::vector<AudioFileRef>& sources);
    [[nodiscard]] std::vector<std::string> listSelectedNoises() const;
    void refreshCorpus();
    void refreshDescription();
    void showNoises(const std::vector<std::string>& names);

    QComboBox* kindSelector_ = nullptr;
    std::vector<std::pair<Kind, QWidget*>> pages_;
    QLineEdit* corpusDirectory_ = nullptr;
    QLineEdit* noiseDirectory_ = nullptr;
    QCheckBox* paperPreset_ = nullptr;
    QListWidget* noises_ = nullptr;
    QLineEdit* speechDirectory_ = nullptr;
    AudioFilePicker* noisePicker_ = nullptr;
    QLineEdit* cleanTestDirectory_ = nullptr;
    QLineEdit* noisyTestDirectory_ = nullptr;
    QLineEdit* cleanTrainingDirectory_ = nullptr;
    QLineEdit* noisyTrainingDirectory_ = nullptr;
    QSpinBox* trainingSeconds_ = nullptr;
    QLabel* description_ = nullptr;

    CorpusRequest loadedAudio_;
    CorpusRequest fixedFiles_;
    std::vector<AudioFileRef> noiseFiles_;
    /// From the last setRequest(). It determines the order in the tables, so a loaded experiment is still identical
    /// when it is run again.
    std::vector<std::string> noiseOrder_;
    bool hasUserChosenCorpus_ = false;
    JobRunner noiseListRunner_;
    JobRunner descriptionRunner_;
};

} // namespace sunder
