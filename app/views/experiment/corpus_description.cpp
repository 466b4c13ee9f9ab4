#include "app/views/experiment/corpus_description.h"

#include "widgets/controls/audio_file_picker.h"

#include <QStringList>

namespace sunder {
namespace {

QString describeSplitRecordings(const std::vector<Recording>& recordings) {
    // A zero-width space lets the label wrap a long file name, which it would otherwise clip.
    return recordings.size() == 1 ? formatAudioName(recordings.front().source).replace('_', "_\u200B")
                                  : QObject::tr("%1 recordings").arg(recordings.size());
}

/// `splitIndex` is an index into Splits::parts(). Returns an empty string if the split lacks speech or noise.
QString describeCorpusSplit(const Corpus& corpus, std::size_t splitIndex, bool isPaired) {
    const std::vector<Recording>& speech = *corpus.speech.parts().at(splitIndex);
    if (speech.empty() || corpus.noises.empty() || corpus.noises.front().parts().at(splitIndex)->empty()) {
        return {};
    }
    if (isPaired) {
        return speech.size() == 1 ? QObject::tr("1 pair") : QObject::tr("%1 pairs").arg(speech.size());
    }
    return describeSplitRecordings(speech) + " + " +
           (corpus.noises.size() == 1 ? describeSplitRecordings(*corpus.noises.front().parts().at(splitIndex))
                                      : QObject::tr("%1 noises").arg(corpus.noises.size()));
}

} // namespace

QString describeCorpusSplits(const Corpus& corpus) {
    const QString training = describeCorpusSplit(corpus, 0, corpus.isTrainingPaired);
    const QString validation = describeCorpusSplit(corpus, 1, corpus.isTrainingPaired);
    return QStringList{training.isEmpty() ? QObject::tr("Training: none") : QObject::tr("Training: %1").arg(training),
                       validation.isEmpty() ? QObject::tr("Validation: none, so nothing is tuned")
                                            : QObject::tr("Validation: %1").arg(validation),
                       QObject::tr("Test: %1").arg(describeCorpusSplit(corpus, 2, corpus.isTestPaired))}
        .join('\n');
}

} // namespace sunder
