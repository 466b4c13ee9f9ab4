#include "core/features/listening/web_mushra.h"

#include "core/audio/writer.h"
#include "core/base/error.h"
#include "core/features/listening/listener_session.h"
#include "core/features/listening/opaque_ids.h"
#include "core/io/atomic_directory.h"
#include "core/io/escaping.h"

#include <boost/algorithm/string/replace.hpp>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <format>
#include <map>
#include <set>

namespace sunder {
namespace fs = std::filesystem;
namespace {

/// Returns HTML that displays `text` literally, with its line breaks and indentation.
std::string formatBriefingHtml(const std::string& text) {
    return "<div style='text-align:left;white-space:pre-wrap'>" +
           boost::replace_all_copy(escapeHtml(text), "\n", "<br>") + "</div>";
}

/// webMUSHRA puts a value into an HTML attribute, and sends it as form data without encoding it. The server decodes the
/// form data, so it stores `choice` itself.
std::string encodeChoiceValue(std::string choice) {
    for (const auto& [character, code] : {std::pair{"%", "%25"}, {"&", "%26"}, {"+", "%2B"}}) {
        boost::replace_all(choice, character, code);
    }
    return escapeHtml(choice);
}

/// Emits the YAML configuration, and writes each audio file that it references.
class WebMushraExporter {
public:
    WebMushraExporter(const TestPlan& plan, const AtomicDirectory& directory, const TaskContext& taskContext)
        : plan_(plan), directory_(directory), taskContext_(taskContext) {}

    std::string buildConfiguration() {
        yaml_ << YAML::BeginMap;
        emitString("testname", plan_.options.name);
        emitString("testId", plan_.id);
        emitValue("bufferSize", 2048);
        emitValue("stopOnErrors", true);
        emitValue("showButtonPreviousPage", false);
        emitString("remoteService", "service/write.php");
        yaml_ << YAML::Key << "pages" << YAML::BeginSeq;
        emitBriefingPages();
        emitVolumePage();
        for (const Trial& trial : anonymizeTrials(makeTrainingTrials(plan_))) {
            emitTrialPage(trial);
        }
        yaml_ << YAML::BeginSeq << "random";
        const std::vector<Trial> trials = anonymizeTrials(makeGradedTrials(plan_));
        for (const auto& [index, trial] : trials | std::views::enumerate) {
            taskContext_.reportProgress("Exporting the test",
                                        static_cast<double>(index) / static_cast<double>(trials.size()));
            emitTrialPage(trial);
        }
        yaml_ << YAML::EndSeq;
        emitFinishPage();
        yaml_ << YAML::EndSeq << YAML::EndMap;
        return std::string(yaml_.c_str()) + '\n';
    }

private:
    template <typename Value>
    void emitValue(const char* key, const Value& content) {
        yaml_ << YAML::Key << key << content;
    }

    /// Quotes `content`, so that a name such as "no" or "1e3" is parsed as a string.
    void emitString(const char* key, std::string_view content) {
        yaml_ << YAML::Key << key << YAML::DoubleQuoted << std::string(content);
    }

    /// Writes the concatenation of `conditions`, separated by 0.5 s of silence, and returns its relative path. The file
    /// is dual mono, because webMUSHRA maps channels discretely and would play a mono file on the left only.
    std::string writeSequenceAudio(int item, const std::vector<int>& conditions) {
        const fs::path file =
            fs::path("configs/resources/audio") / plan_.id / (opaqueIds_.makeFileStem(item, conditions) + ".wav");
        if (writtenFiles_.insert(file).second) {
            taskContext_.throwIfCancelled();
            Signal samples;
            for (const int condition : conditions) {
                const Signal stimulus = loadStimulus(plan_, item, condition, taskContext_);
                const Index offset = samples.size() == 0 ? 0 : samples.size() + plan_.rateHz / 2;
                samples.conservativeResizeLike(Signal::Zero(offset + stimulus.size()));
                samples.tail(stimulus.size()) = stimulus;
            }
            directory_.writeEntry(file, encodeAudio({plan_.rateHz, samples.replicate(1, 2)}, AudioFormat::Wav24).bytes);
        }
        return file.string();
    }

    /// Each sequence of conditions is one stimulus. They are sorted by id, as the plan's order would identify them.
    void emitStimuli(int item, const std::vector<std::vector<int>>& sequences) {
        std::map<std::string, std::string> filesById;
        for (const std::vector<int>& sequence : sequences) {
            std::string id;
            for (const int condition : sequence) {
                id += std::string(id.empty() ? "" : pairSeparator) + opaqueIds_.makeConditionId(condition);
            }
            filesById[id] = writeSequenceAudio(item, sequence);
        }
        yaml_ << YAML::Key << "stimuli" << YAML::BeginMap;
        for (const auto& [id, file] : filesById) {
            yaml_ << YAML::Key << YAML::DoubleQuoted << id << YAML::DoubleQuoted << file;
        }
        yaml_ << YAML::EndMap;
    }

    /// Gives the trials opaque ids, and an order that is independent of the order of the conditions.
    [[nodiscard]] std::vector<Trial> anonymizeTrials(std::vector<Trial> trials) const {
        std::ranges::stable_sort(trials, {}, [&](const Trial& trial) {
            return std::tuple(trial.phase, opaqueIds_.makeFileStem(trial.item, trial.conditionIndices));
        });
        for (auto&& [index, trial] : trials | std::views::enumerate) {
            trial.id = trial.phase == TrialPhase::Graded ? opaqueIds_.makeTrialId(trial)
                                                         : std::string(trainingPrefix) + std::to_string(index + 1);
        }
        return trials;
    }

    void beginPage(std::string_view type, std::string_view id, std::string_view name, std::string_view content) {
        yaml_ << YAML::BeginMap;
        emitString("type", type);
        emitString("id", id);
        emitString("name", name);
        emitString("content", content);
    }

    void emitBriefingPages() {
        const Briefing& briefing = plan_.options.briefing;
        if (!briefing.instructions.empty()) {
            beginPage("generic", "instructions", "Instructions", formatBriefingHtml(briefing.instructions));
            yaml_ << YAML::EndMap;
        }
        if (!briefing.consent.empty()) {
            beginPage("consent", "consent", "Consent", formatBriefingHtml(briefing.consent));
            emitValue("mustConsent", true);
            yaml_ << YAML::EndMap;
        }
    }

    void emitVolumePage() {
        beginPage("volume", "volume", "Volume", "Put on headphones and set a comfortable volume. Then leave it so.");
        emitString("stimulus", writeSequenceAudio(0, {plan_.findCondition(referenceName).value_or(0)}));
        emitValue("defaultVolume", 1);
        yaml_ << YAML::EndMap;
    }

    void emitTrialPage(const Trial& trial) {
        const auto beginTrialPage = [&](std::string_view type, std::string_view instruction) {
            beginPage(type, trial.id, trial.phase == TrialPhase::Graded ? "Trial" : "Training, which does not count",
                      instruction);
            emitValue("showWaveform", false);
        };
        const std::string_view defaultInstruction = getTestKindInfo(plan_.options.kind).instruction;
        switch (plan_.options.kind) {
        case TestKind::Mushra:
            beginTrialPage("mushra", defaultInstruction);
            emitMushraBody(trial);
            break;
        case TestKind::Abx:
            beginTrialPage("paired_comparison", "The reference is the same as either A or B. Which one?");
            emitAbxBody(trial);
            break;
        case TestKind::Preference:
            beginTrialPage("likert_single_stimulus",
                           "You will hear two sounds, one after the other. Which do you prefer?");
            emitPreferenceBody(trial);
            break;
        case TestKind::ThreeScale:
        case TestKind::MultiScale:
            beginTrialPage("likert_single_stimulus", defaultInstruction);
            emitThreeScaleBody(trial);
            break;
        }
        yaml_ << YAML::EndMap;
    }

    void emitMushraBody(const Trial& trial) {
        // The anchors are exported as the same rendered files that local listeners hear.
        for (const char* option : {"createAnchor35", "createAnchor70", "showConditionNames", "strict"}) {
            emitValue(option, false);
        }
        emitValue("enableLooping", true);
        emitValue("randomize", true);
        emitString("reference", writeSequenceAudio(trial.item, {trial.conditionIndices.front()}));
        std::vector<std::vector<int>> hidden;
        for (const int condition : trial.conditionIndices) {
            if (condition != trial.conditionIndices.front()) {
                hidden.push_back({condition});
            }
        }
        emitStimuli(trial.item, hidden);
    }

    void emitAbxBody(const Trial& trial) {
        emitValue("enableLooping", true);
        emitValue("unforced", YAML::Null);
        emitString("reference", writeSequenceAudio(trial.item, {0}));
        emitStimuli(trial.item, {{1}});
    }

    void emitChoice(std::string_view storedValue, std::string_view label) {
        yaml_ << YAML::BeginMap;
        emitString("value", storedValue);
        emitString("label", label);
        yaml_ << YAML::EndMap;
    }

    void emitPreferenceBody(const Trial& trial) {
        emitValue("mustRate", true);
        emitString("mustPlayback", "ended");
        emitValue("maxStimuli", 1); // one of the two orders, at random
        emitStimuli(trial.item, {{trial.conditionIndices[0], trial.conditionIndices[1]},
                                 {trial.conditionIndices[1], trial.conditionIndices[0]}});
        yaml_ << YAML::Key << "response" << YAML::BeginSeq;
        emitChoice(preferenceTokens[2], "The first");
        emitChoice(preferenceTokens[1], "No preference");
        emitChoice(preferenceTokens[0], "The second");
        yaml_ << YAML::EndSeq;
    }

    void emitThreeScaleBody(const Trial& trial) {
        emitValue("mustRate", true);
        emitString("mustPlayback", "ended");
        emitStimuli(trial.item, {trial.conditionIndices});
        yaml_ << YAML::Key << "response" << YAML::BeginSeq;
        for (const RatingScale& scale : getTestKindInfo(TestKind::ThreeScale).scales) {
            yaml_ << YAML::BeginSeq;
            for (const auto& [step, categoryLabel] : scale.categoryLabels | std::views::enumerate) {
                emitChoice(std::to_string(scale.low + step), scale.label + ":<br>" + std::string(categoryLabel));
            }
            yaml_ << YAML::EndSeq;
        }
        yaml_ << YAML::EndSeq;
    }

    void emitQuestion(const Question& question, std::string_view column) {
        yaml_ << YAML::BeginMap;
        emitString("type", question.type == QuestionType::Text     ? "text"
                           : question.type == QuestionType::Number ? "number"
                                                                   : "likert");
        emitString("name", column);
        emitValue("optional", question.isOptional);
        std::string label = question.label;
        if (question.type == QuestionType::Number) {
            label += std::format(" ({} to {})", question.minimum, question.maximum);
            emitValue("min", question.minimum);
            emitValue("max", question.maximum);
            emitString("default", ""); // without it, the field contains "undefined"
        } else if (question.type == QuestionType::Choice) {
            yaml_ << YAML::Key << "response" << YAML::BeginSeq;
            for (const std::string& choice : question.choices) {
                emitChoice(encodeChoiceValue(choice), escapeHtml(choice));
            }
            yaml_ << YAML::EndSeq;
        }
        emitString("label", escapeHtml(label + (question.isOptional ? " (optional)" : "")));
        yaml_ << YAML::EndMap;
    }

    /// The finish page is the only one that can have a questionnaire.
    void emitFinishPage() {
        beginPage("finish", "finish", "Thank you",
                  "Complete this form and send your answers. Do not type the characters &amp;, + or %, which cannot be "
                  "sent.");
        emitValue("showResults", false);
        emitValue("writeResults", true);
        yaml_ << YAML::Key << "questionnaire" << YAML::BeginSeq;
        emitQuestion({.label = "Listener code"}, listenerCodeColumn);
        const std::vector<Question>& questions = plan_.options.briefing.questions;
        for (std::size_t index = 0; index < questions.size(); ++index) {
            emitQuestion(questions[index], makeQuestionColumn(questions[index], index));
        }
        yaml_ << YAML::EndSeq << YAML::EndMap;
    }

    const TestPlan& plan_;
    const AtomicDirectory& directory_;
    const TaskContext& taskContext_;
    OpaqueIds opaqueIds_{plan_};
    YAML::Emitter yaml_;
    std::set<fs::path> writtenFiles_;
};

} // namespace

void exportForWebMushra(const TestPlan& plan, const fs::path& directory, const TaskContext& taskContext) {
    if (plan.options.kind == TestKind::Mushra && !plan.options.hiddenReference) {
        throw Error("webMUSHRA always includes a hidden reference, and this test was built without one");
    }
    AtomicDirectory output(directory);
    output.writeEntry("configs/" + plan.id + ".yaml",
                      WebMushraExporter(plan, output, taskContext).buildConfiguration());
    output.commit();
}

} // namespace sunder
