#include "core/dataset/clip.h"

#include "core/io/hash.h"

namespace sunder {

ClipPtr makeClip(const std::string& name, Signal samples, int rateHz) {
    const std::string hash =
        computeSha256({reinterpret_cast<const char*>(samples.data()), samples.size() * sizeof(float)});
    return std::make_shared<const Clip>(hash + '@' + std::to_string(rateHz), TrainingFile{name, hash}, rateHz,
                                        std::move(samples));
}

ClipPtr cutClip(const Clip& clip, Index first, Index count) {
    TrainingFile origin = clip.origin;
    const double start = origin.range.value_or(TimeRange()).startSeconds + static_cast<double>(first) / clip.rateHz;
    origin.range = {start, start + static_cast<double>(count) / clip.rateHz};
    return std::make_shared<const Clip>(clip.id + '[' + std::to_string(first) + '+' + std::to_string(count) + ']',
                                        std::move(origin), clip.rateHz, clip.samples.segment(first, count),
                                        clip.warning);
}

std::vector<std::string> TrainingSet::collectWarnings() const {
    std::vector<std::string> messages;
    for (const Source source : {Source::Speech, Source::Noise}) {
        for (const ClipPtr& clip : getClips(source)) {
            if (!clip->warning.empty()) {
                messages.push_back(clip->warning);
            }
        }
    }
    return messages;
}

std::string hashClipIds(std::span<const ClipPtr> clips) {
    std::string ids;
    for (const ClipPtr& clip : clips) {
        ids += clip->id + '\n';
    }
    return computeSha256(ids);
}

} // namespace sunder
