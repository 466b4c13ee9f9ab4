#include "core/features/listening/test_builder.h"

#include "core/audio/loudness.h"
#include "core/audio/writer.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/dsp/delay.h"
#include "core/dsp/low_pass.h"
#include "core/features/listening/source_audio.h"
#include "core/io/atomic_directory.h"
#include "core/io/hash.h"

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim_all.hpp>
#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <format>

namespace sunder {
namespace {

constexpr double maxDelaySeconds = 0.5;
constexpr double minAlignmentCorrelation = 0.2;
constexpr double minItemSeconds = 0.5; // the minimum loop duration in BS.1534
constexpr std::array<std::pair<std::string_view, double>, 2> anchorEdgesHz = {
    {{lowAnchorName, 3500}, {midAnchorName, 7000}}};

/// Returns `name` as single-line valid UTF-8, without the characters that are special in ratings files or in the form
/// data that webMUSHRA sends unescaped.
std::string sanitizeName(const std::string& name) {
    std::string text = boost::locale::conv::utf_to_utf<char>(name.substr(0, 200));
    for (const auto& [character, word] : {std::pair{"&", " and "}, {"+", " plus "}, {"%", " percent "}}) {
        boost::replace_all(text, character, word);
    }
    return boost::trim_fill_copy_if(text, " ", [](unsigned char c) { return c <= ' ' || c == '|' || c == '#'; });
}

/// Returns a form of `name` that is safe in file names and URLs.
std::string makeSlug(const std::string& name) {
    const auto isSeparator = [](char c) { return !std::isalnum(c, std::locale::classic()); };
    const std::string slug = boost::trim_fill_copy_if(toLowerCase(name.substr(0, 40)), "-", isSeparator);
    return slug.empty() ? "test" : slug;
}

void validateSource(const StimulusSource& source, const TestOptions& options) {
    validateTestOptions(options);
    const auto systems = std::ssize(source.systems);
    if (systems < 1 || systems > listeningLimits::systems) {
        throw Error(std::format("A test takes 1 to {} systems, not {}", listeningLimits::systems, systems));
    }
    if (source.utteranceCount < 1 || source.utteranceCount > listeningLimits::items) {
        throw Error(
            std::format("A test takes 1 to {} utterances, not {}", listeningLimits::items, source.utteranceCount));
    }
    if (options.kind == TestKind::Mushra && !source.hasReference) {
        throw Error("MUSHRA needs the clean speech as its reference. The other test kinds do not");
    }
    const bool isPair = systems == 2 || (systems == 1 && source.hasReference);
    if (options.kind == TestKind::Abx && !isPair) {
        throw Error(std::format("ABX compares two systems, or one with the reference, but there are {}", systems));
    }
    if (options.kind == TestKind::Preference && systems < 2 && !isPair) {
        throw Error("A preference test needs two systems or more, or one and the reference");
    }
}

std::vector<std::string> makeConditionNames(const StimulusSource& source, const TestOptions& options) {
    std::vector<std::string> conditions;
    for (const std::string& system : source.systems) {
        const std::string baseName = sanitizeName(system).empty() ? "System" : sanitizeName(system);
        std::string name = baseName;
        for (int number = 2; isReservedCondition(toLowerCase(name)) || std::ranges::contains(conditions, name);
             ++number) {
            name = std::format("{} ({})", baseName, number);
        }
        conditions.push_back(std::move(name));
    }
    const bool isMushra = options.kind == TestKind::Mushra;
    const bool needsReference = options.kind == TestKind::ThreeScale ? options.hiddenReference : conditions.size() == 1;
    if (source.hasReference && (isMushra || needsReference)) {
        conditions.emplace_back(referenceName);
    }
    for (const auto& [name, edgeHz] : anchorEdgesHz) {
        if (isMushra && options.anchors && 2 * (edgeHz + lowPassTransitionHz) <= source.rateHz) {
            conditions.emplace_back(name);
        }
    }
    return conditions;
}

/// Returns each system's delay in samples, relative to the reference or, without one, to the first system.
std::vector<Index> measureSystemDelays(const SystemOutputs& outputs, TestPlan& plan, const TaskContext& taskContext) {
    const Signal& baseSignal = outputs.reference ? *outputs.reference : outputs.systems.front();
    std::vector<Delay> found(outputs.systems.size());
    parallelFor(std::ssize(found), [&](std::ptrdiff_t system) {
        found[system] =
            measureDelay(outputs.systems[system], baseSignal, std::lround(maxDelaySeconds * plan.rateHz), taskContext);
    });
    std::vector<Index> delays;
    for (const auto& [delay, system] : std::views::zip(found, plan.conditions)) {
        delays.push_back(delay.correlation < minAlignmentCorrelation ? 0 : delay.samples);
        if (delay.correlation < minAlignmentCorrelation) {
            plan.notes.push_back(std::format("{}: {} is too unlike the others to be aligned, and was not moved. Check "
                                             "that it is the same utterance.",
                                             outputs.name, system));
        } else if (delay.samples != 0) {
            plan.notes.push_back(formatAlignmentNote(outputs.name, system, delay.samples, plan.rateHz));
        }
    }
    return delays;
}

/// Trims all signals to their common time range, because padding with silence would let listeners identify a system.
void trimToCommonRange(SystemOutputs& outputs, std::span<const Index> delays, TestPlan& plan) {
    const Index fullLength = (outputs.reference ? *outputs.reference : outputs.systems.front()).size();
    Index first = 0;
    Index end = fullLength;
    for (const auto& [system, delay] : std::views::zip(outputs.systems, delays)) {
        first = std::max(first, -delay);
        end = std::min(end, system.size() - delay);
    }
    const Index length = std::min(end - first, std::lround(maxRecordingSeconds * plan.rateHz));
    const double seconds = static_cast<double>(length) / plan.rateHz;
    if (seconds < minItemSeconds) {
        throw Error(
            std::format("{}: the systems have under {} s of audio in common, which is too short for a test item",
                        outputs.name, minItemSeconds));
    }
    if (fullLength - length > plan.rateHz / 20) {
        plan.notes.push_back(std::format("{}: only {:.2f} s are used, {}.", outputs.name, seconds,
                                         length < end - first ? "which is the limit" : "which all systems cover"));
    }
    for (auto&& [system, delay] : std::views::zip(outputs.systems, delays)) {
        system = system.segment(first + delay, length).eval();
    }
    if (outputs.reference) {
        *outputs.reference = outputs.reference->segment(first, length).eval();
    }
}

/// The signals of one item, before gains are applied.
struct Excerpt {
    std::vector<Signal> samples; ///< one per condition
    std::vector<AudioLevel> levels;
    ListeningItem item;
};

Excerpt extractExcerpt(const SystemOutputs& outputs, Index first, Index length, const TestPlan& plan,
                       const TaskContext& taskContext) {
    const std::size_t count = plan.conditions.size();
    Excerpt excerpt{std::vector<Signal>(count),
                    std::vector<AudioLevel>(count),
                    {.seconds = static_cast<double>(length) / plan.rateHz,
                     .stimuli = std::vector<Stimulus>(count),
                     .noise = outputs.noise,
                     .snrDb = outputs.snrDb}};
    const Signal reference = outputs.reference ? outputs.reference->segment(first, length) : Signal();
    std::optional<Scorer> scorer;
    if (outputs.reference) {
        scorer.emplace(reference, std::nullopt, plan.rateHz);
    }
    parallelFor(std::ssize(plan.conditions), [&](std::ptrdiff_t condition) {
        Signal& conditionSamples = excerpt.samples[condition];
        const auto* anchor =
            std::ranges::find(anchorEdgesHz, plan.conditions[condition], [](auto a) { return a.first; });
        if (condition < std::ssize(outputs.systems)) {
            conditionSamples = outputs.systems[condition].segment(first, length);
            const Scores scores =
                scorer ? scorer->score(conditionSamples, ScoreSet::All, taskContext) : Scores::makeUndefined({});
            excerpt.item.stimuli[condition] = {.sdr = scores.sdr.value_or(NAN), .stoi = scores.stoi.value_or(NAN)};
        } else {
            conditionSamples = anchor == anchorEdgesHz.end()
                                   ? reference
                                   : applyLowPass(reference, anchor->second, plan.rateHz, taskContext);
        }
        excerpt.levels[condition] = measureLevel(conditionSamples, plan.rateHz, taskContext);
    });
    return excerpt;
}

std::vector<float> computeStimulusGains(const Excerpt& excerpt, const TestPlan& plan) {
    if (plan.options.equalLoudness) {
        return computeMatchingGains(excerpt.levels, stimulusLufs);
    }
    const AudioLevel loudest{std::ranges::max(excerpt.levels, {}, &AudioLevel::lufs).lufs,
                             std::ranges::max(excerpt.levels, {}, &AudioLevel::peak).peak};
    return std::vector(excerpt.levels.size(), computeMatchingGains({&loudest, 1}, stimulusLufs).front());
}

void addStimulusNotes(const Excerpt& excerpt, TestPlan& plan) {
    const ListeningItem& item = excerpt.item;
    double loudestLufs = -INFINITY;
    for (const auto& [condition, stimulus] : item.stimuli | std::views::enumerate) {
        const std::string& name = plan.conditions[condition];
        const auto duplicateIndex =
            std::ranges::find(item.stimuli, stimulus.sha256, &Stimulus::sha256) - item.stimuli.begin();
        if (std::isnan(stimulus.lufs)) {
            plan.notes.push_back(std::format("{}: {} is silent.", item.id, name));
        } else {
            loudestLufs = std::max(loudestLufs, stimulus.lufs);
        }
        if (duplicateIndex != condition) {
            plan.notes.push_back(
                std::format("{}: {} and {} are identical.", item.id, plan.conditions[duplicateIndex], name));
        }
    }
    if (loudestLufs < stimulusLufs - 0.1) {
        plan.notes.push_back(std::format("{}: all sounds are {:.1f} dB quieter than usual, so that none clips.",
                                         item.id, stimulusLufs - loudestLufs));
    }
}

void writeStimuli(Excerpt& excerpt, TestPlan& plan, const AtomicDirectory& directory, const TaskContext& taskContext) {
    const auto index = static_cast<int>(plan.items.size());
    if (index == listeningLimits::items) {
        throw Error(std::format("The recordings make more than the limit of {} items", listeningLimits::items));
    }
    const std::vector<float> gains = computeStimulusGains(excerpt, plan);
    parallelFor(std::ssize(gains), [&](std::ptrdiff_t condition) {
        taskContext.throwIfCancelled();
        const Audio audio{plan.rateHz, gains[condition] * excerpt.samples[condition]};
        const std::string bytes = encodeAudio(audio, AudioFormat::Wav24).bytes;
        directory.writeEntry(TestPlan::makeStimulusPath(index, static_cast<int>(condition)), bytes);
        excerpt.item.stimuli[condition].sha256 = computeSha256(bytes);
        excerpt.item.stimuli[condition].gainDb = 20 * std::log10(gains[condition]);
        excerpt.item.stimuli[condition].lufs =
            excerpt.levels[condition].lufs.value_or(NAN) + excerpt.item.stimuli[condition].gainDb;
    });
    addStimulusNotes(excerpt, plan);
    plan.items.push_back(std::move(excerpt.item));
}

void addItems(const SystemOutputs& outputs, TestPlan& plan, const AtomicDirectory& directory,
              const TaskContext& taskContext) {
    const Index length = outputs.systems.front().size();
    const auto maxLength = static_cast<Index>(plan.options.excerptSeconds * plan.rateHz);
    const Index partCount = (length + maxLength - 1) / maxLength;
    for (Index partIndex = 0; partIndex < partCount; ++partIndex) {
        taskContext.reportProgress("Rendering the stimuli",
                                   static_cast<double>(partIndex) / static_cast<double>(partCount));
        const Index first = partIndex * (length / partCount);
        const std::string name =
            sanitizeName(outputs.name) + (partCount > 1 ? std::format(" part {}", partIndex + 1) : "");
        const Signal& baseSignal = outputs.reference ? *outputs.reference : outputs.systems.front();
        if (baseSignal.segment(first, length / partCount).isZero(0)) {
            plan.notes.push_back(name + " is silent, and is left out.");
            continue;
        }
        Excerpt excerpt = extractExcerpt(outputs, first, length / partCount, plan, taskContext.withoutProgress());
        excerpt.item.id = sanitizeName(std::format("item{:02} {}", plan.items.size() + 1, name));
        writeStimuli(excerpt, plan, directory, taskContext);
    }
}

} // namespace

TestPlan buildListeningTest(const StimulusSource& source, const TestOptions& options,
                            const std::filesystem::path& directory, const TaskContext& taskContext) {
    validateSource(source, options);
    AtomicDirectory output(directory);
    TestPlan plan{.directory = output.target(),
                  .options = options,
                  .rateHz = source.rateHz,
                  .conditions = makeConditionNames(source, options),
                  .notes = source.notes,
                  .trainingData = source.trainingData};
    std::string firstFailure;
    for (int utterance = 0; utterance < source.utteranceCount; ++utterance) {
        const TaskContext subtask = taskContext.makeSubrange(1.0 * utterance / source.utteranceCount,
                                                             (utterance + 1.0) / source.utteranceCount);
        subtask.reportProgress("Rendering the stimuli", 0);
        SystemOutputs outputs = source.loadOutputs(utterance, subtask);
        if (!outputs.failure.empty()) {
            plan.notes.push_back(std::format("{} is left out. {}", outputs.name, outputs.failure));
            firstFailure = firstFailure.empty() ? plan.notes.back() : firstFailure;
            continue;
        }
        plan.notes.append_range(outputs.notes);
        const std::vector<Index> delays = source.needsAlignment ? measureSystemDelays(outputs, plan, subtask)
                                                                : std::vector<Index>(outputs.systems.size());
        trimToCommonRange(outputs, delays, plan);
        addItems(outputs, plan, output, subtask);
    }
    if (plan.items.empty()) {
        throw Error(firstFailure.empty() ? "Every recording is silent, so the test has no items"
                                         : "The test has no items. " + firstFailure);
    }
    plan.id = makeSlug(options.name) + '-' + computeSha256(serializeTestPlan(plan)).substr(0, 8);
    output.writeEntry(planFileName, serializeTestPlan(plan));
    taskContext.throwIfCancelled();
    output.commit();
    return plan;
}

bool isOmissionNote(std::string_view note) {
    return note.contains(" is left out");
}

} // namespace sunder
