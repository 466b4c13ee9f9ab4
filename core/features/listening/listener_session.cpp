#include "core/features/listening/listener_session.h"

#include "core/audio/audio_file.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/features/listening/session_locks.h"
#include "core/io/hash.h"
#include "core/io/json.h"

#include <boost/algorithm/string/trim.hpp>
#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>
#include <format>

namespace sunder {
namespace {

/// Exceeds the size of the longest item at the highest sample rate.
constexpr std::uintmax_t maxStimulusBytes = 100'000'000;

} // namespace

ListenerSession::ListenerSession(TestPlan plan, std::string_view listenerCode)
    : plan_(std::move(plan)), listenerCode_(boost::trim_copy(std::string(listenerCode), std::locale::classic())),
      trials_(makeListenerTrials(plan_, listenerCode_)), responses_{.kind = plan_.options.kind} {
    if (listenerCode_.empty()) {
        throw Error("A listener needs a code, such as their initials");
    }
    const std::string codeHash = computeSha256(toLowerCase(listenerCode_));
    codeLock_ = std::make_shared<const ListenerCodeLock>(plan_, std::stoul(codeHash.substr(0, 7), nullptr, 16));
    // The prefix identifies the listener code, and the UUID distinguishes sessions on different machines.
    filePrefix_ = codeHash.substr(0, 12) + '-';
    uuid_ = to_string(boost::uuids::random_generator()());
    file_ = plan_.answersDirectory() / (filePrefix_ + uuid_ + ".csv");
    loadSavedResponses();
    if (responses_.records.empty()) {
        loadSavedBriefing();
    } else {
        skipAnsweredTrials();
    }
    wasCodeInUse_ = codeLock_->wasHeld() || answers_ != nullptr || !responses_.records.empty();
    createDirectory(plan_.answersDirectory());
    const AtomicFile writable(file_, IfExists::Replace); // fails before the training phase if not writable
}

void ListenerSession::loadSavedResponses() {
    for (const std::filesystem::path& file : listResponseFiles(plan_.answersDirectory())) {
        if (file.filename().string().starts_with(filePrefix_)) {
            ResponseTable saved = readResponses(file);
            validateResponses(plan_, saved);
            if (file == file_ || saved.records.size() > responses_.records.size()) {
                responses_ = std::move(saved);
                file_ = file;
                uuid_ = responses_.records.front().listener;
                answers_ = responses_.records.front().questionnaire;
            }
        }
    }
}

std::filesystem::path ListenerSession::makeBriefingPath() const {
    return plan_.answersDirectory() / (filePrefix_ + "briefing.json");
}

void ListenerSession::loadSavedBriefing() {
    const std::filesystem::path file = makeBriefingPath();
    if (std::error_code ignoredError; !std::filesystem::exists(file, ignoredError)) {
        return;
    }
    const std::string text = readFile(file, 1'000'000);
    try {
        answers_ = std::make_shared<const QuestionnaireAnswers>(parseJson(text).get<QuestionnaireAnswers>());
    } catch (const std::exception& error) {
        throw Error(file, std::format("is damaged ({}). Delete it to repeat the briefing", error.what()));
    }
}

bool ListenerSession::needsBriefing() const {
    return !plan_.options.briefing.isEmpty() && !answers_ && responses_.records.empty();
}

void ListenerSession::completeBriefing(std::span<const std::string> answers) {
    const Briefing& briefing = plan_.options.briefing;
    if (answers.size() != briefing.questions.size()) {
        throw Error(std::format("Expected {} answers, not {}", briefing.questions.size(), answers.size()));
    }
    QuestionnaireAnswers columns;
    for (std::size_t index = 0; index < answers.size(); ++index) {
        const Question& question = briefing.questions[index];
        if (const std::string error = findAnswerError(question, answers[index]); !error.empty()) {
            throw Error(std::format("Question {}: {}", index + 1, error));
        }
        if (!answers[index].empty()) {
            columns.emplace(makeQuestionColumn(question, index), answers[index]);
        }
    }
    if (!briefing.consent.empty()) {
        const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
        columns.emplace(consentTimeColumn, std::format("{:%FT%TZ}", now));
    }
    writeFile(makeBriefingPath(), nlohmann::json(columns).dump(2) + '\n', IfExists::Replace);
    answers_ = std::make_shared<const QuestionnaireAnswers>(std::move(columns));
}

bool ListenerSession::isAnswered(const Trial& trial) const {
    const bool isIdUnique = plan_.options.kind != TestKind::ThreeScale;
    return std::ranges::any_of(responses_.records, [&](const ResponseRecord& record) {
        return record.trial == trial.id &&
               (isIdUnique || record.condition == plan_.conditions[trial.conditionIndices.front()]);
    });
}

void ListenerSession::skipAnsweredTrials() {
    while (!isFinished() && (trial().phase != TrialPhase::Graded || isAnswered(trial()))) {
        ++trialIndex_;
    }
}

std::pair<int, int> ListenerSession::progress() const {
    const auto phase = std::ranges::equal_range(trials_, trial().phase, {}, &Trial::phase);
    return {static_cast<int>(&trial() - &phase.front()) + 1, static_cast<int>(phase.size())};
}

bool ListenerSession::submitResponse(const Response& response) {
    if (needsBriefing()) {
        throw Error("The listener has not completed the briefing, so no response can be saved");
    }
    if (trial().phase != TrialPhase::Graded) {
        ++trialIndex_;
        return true;
    }
    // Another window with the same code may have saved answers since the last call.
    const ResponseDirectoryLock lock(plan_);
    loadSavedResponses();
    const bool isUnanswered = !isAnswered(trial());
    if (isUnanswered) {
        ResponseTable extended = responses_;
        for (ResponseRecord& record : makeResponseRecords(plan_, trial(), response)) {
            record.listener = uuid_;
            record.listenerCode = listenerCode_;
            record.questionnaire = answers_;
            extended.records.push_back(std::move(record));
        }
        writeFile(file_, formatResponsesCsv(extended), IfExists::Replace);
        responses_ = std::move(extended);
    }
    std::error_code ignoredError; // a remaining file has no effect once there are responses
    std::filesystem::remove(makeBriefingPath(), ignoredError);
    skipAnsweredTrials();
    return isUnanswered;
}

std::string readStimulus(const TestPlan& plan, int item, int condition) {
    const std::filesystem::path file = plan.directory / TestPlan::makeStimulusPath(item, condition);
    std::string bytes = readFile(file, maxStimulusBytes);
    if (computeSha256(bytes) != plan.items[item].stimuli[condition].sha256) {
        throw Error(file, "has changed since the test was built");
    }
    return bytes;
}

Signal loadStimulus(const TestPlan& plan, int item, int condition, const TaskContext& taskContext) {
    std::ignore = readStimulus(plan, item, condition);
    return readMono(plan.directory / TestPlan::makeStimulusPath(item, condition), plan.rateHz, {},
                    taskContext.withoutProgress())
        .audio.samples;
}

TrackSet loadTrial(const TestPlan& plan, const Trial& trial, const TaskContext& taskContext) {
    TrackSet trackSet{plan.rateHz, std::vector<PlaybackTrack>(trial.conditionIndices.size()),
                      SwitchMode::ThroughSilence};
    parallelFor(std::ssize(trial.conditionIndices), [&](std::ptrdiff_t trackIndex) {
        trackSet.tracks[trackIndex] =
            makePlaybackTrack(loadStimulus(plan, trial.item, trial.conditionIndices[trackIndex], taskContext));
    });
    return trackSet;
}

} // namespace sunder
