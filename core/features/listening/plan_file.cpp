#include "core/base/error.h"
#include "core/features/listening/test_plan.h"
#include "core/io/files.h"
#include "core/io/json.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <set>

namespace sunder {
namespace {

constexpr const char* formatName = "sunder-listening-test";
/// Only a test with a briefing has version 2, so that no earlier release runs it without asking for consent.
constexpr int testPlanFormatVersion = 2;
constexpr std::uintmax_t maxPlanBytes = 16'000'000;

/// Calls `visit(key, member)` for each option except `kind`, so that reading and writing use the same keys.
template <typename Options, typename Visit>
void forEachOption(Options& options, Visit visit) {
    visit("name", options.name);
    visit("seed", options.seed);
    visit("training", options.training);
    visit("equal_loudness", options.equalLoudness);
    visit("hidden_reference", options.hiddenReference);
    visit("anchors", options.anchors);
    visit("abx_trials", options.abxTrials);
    visit("excerpt_seconds", options.excerptSeconds);
}

double readNumberOrNan(const nlohmann::json& value) {
    return value.is_null() ? NAN : value.get<double>();
}

/// In the order of QuestionType.
constexpr std::array<std::string_view, 3> questionTypeKeys = {"text", "number", "choice"};

Briefing readBriefing(const nlohmann::json& json) {
    Briefing briefing{.instructions = json.at("instructions"), .consent = json.at("consent")};
    for (const nlohmann::json& entry : json.at("questions")) {
        const auto* type = std::ranges::find(questionTypeKeys, entry.at("type").get<std::string>());
        if (type == questionTypeKeys.end()) {
            throw Error("has a question of an unknown type");
        }
        Question question{.label = entry.at("label"),
                          .type = static_cast<QuestionType>(type - questionTypeKeys.begin()),
                          .isOptional = entry.at("optional")};
        if (question.type == QuestionType::Number) {
            entry.at("minimum").get_to(question.minimum);
            entry.at("maximum").get_to(question.maximum);
        } else if (question.type == QuestionType::Choice) {
            entry.at("choices").get_to(question.choices);
        }
        briefing.questions.push_back(std::move(question));
    }
    return briefing;
}

nlohmann::ordered_json serializeBriefing(const Briefing& briefing) {
    auto questions = nlohmann::ordered_json::array();
    for (const Question& question : briefing.questions) {
        nlohmann::ordered_json entry = {{"label", question.label},
                                        {"type", questionTypeKeys.at(static_cast<std::size_t>(question.type))},
                                        {"optional", question.isOptional}};
        if (question.type == QuestionType::Number) {
            entry["minimum"] = question.minimum;
            entry["maximum"] = question.maximum;
        } else if (question.type == QuestionType::Choice) {
            entry["choices"] = question.choices;
        }
        questions.push_back(std::move(entry));
    }
    return {
        {"instructions", briefing.instructions}, {"consent", briefing.consent}, {"questions", std::move(questions)}};
}

/// Omits the properties that were not recorded.
nlohmann::ordered_json serializeListeningItem(const ListeningItem& item) {
    nlohmann::ordered_json json = {{"id", item.id}, {"seconds", item.seconds}};
    if (!item.noise.empty()) {
        json["noise"] = item.noise;
    }
    if (std::isfinite(item.snrDb)) {
        json["snr_db"] = item.snrDb;
    }
    for (const Stimulus& stimulus : item.stimuli) {
        nlohmann::ordered_json entry = {
            {"sha256", stimulus.sha256}, {"gain_db", stimulus.gainDb}, {"sdr", stimulus.sdr}, {"stoi", stimulus.stoi}};
        if (std::isfinite(stimulus.lufs)) {
            entry["lufs"] = stimulus.lufs;
        }
        json["stimuli"].push_back(std::move(entry));
    }
    return json;
}

ListeningItem readItem(const nlohmann::json& json) {
    ListeningItem item{.id = json.at("id"),
                       .seconds = json.at("seconds"),
                       .noise = json.value("noise", ""),
                       .snrDb = readNumberOrNan(json.value("snr_db", nlohmann::json()))};
    for (const nlohmann::json& stimulus : json.at("stimuli")) {
        item.stimuli.push_back({.sha256 = stimulus.at("sha256"),
                                .gainDb = stimulus.at("gain_db"),
                                .sdr = readNumberOrNan(stimulus.at("sdr")),
                                .stoi = readNumberOrNan(stimulus.at("stoi")),
                                .lufs = readNumberOrNan(stimulus.value("lufs", nlohmann::json()))});
    }
    return item;
}

TestPlan readPlan(const nlohmann::json& json) {
    if (!json.is_object() || json.value("format", nlohmann::json()) != formatName) {
        throw Error("is not a Sunder listening test");
    }
    if (json.at("version").get<double>() > testPlanFormatVersion) {
        throw Error("was made by a newer Sunder, which is needed to open it");
    }
    TestPlan plan{.id = json.at("id"), .rateHz = json.at("rate_hz")};
    const auto kind = std::ranges::find(listTestKinds(), json.at("kind").get<std::string>(), &TestKindInfo::key);
    if (kind == listTestKinds().end()) {
        throw Error("is of an unknown kind of test");
    }
    plan.options.kind = kind->kind;
    forEachOption(plan.options, [&](const char* key, auto& member) { json.at(key).get_to(member); });
    json.at("conditions").get_to(plan.conditions);
    json.at("notes").get_to(plan.notes);
    plan.trainingData = json.value("training_data", std::vector<std::string>());
    if (json.contains("briefing")) {
        plan.options.briefing = readBriefing(json.at("briefing"));
    }
    for (const nlohmann::json& item : json.at("items")) {
        plan.items.push_back(readItem(item));
    }
    return plan;
}

bool isConsistent(const TestPlan& plan) {
    const auto conditions = std::ssize(plan.conditions);
    const TestKind kind = plan.options.kind;
    std::set<std::string> ids;
    const auto isValidItem = [&](const ListeningItem& item) {
        return std::ssize(item.stimuli) == conditions && ids.insert(item.id).second;
    };
    // The id is used in the file names of an export.
    const bool isValidId =
        !plan.id.empty() && plan.id.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
    return isValidId && plan.rateHz >= 8000 && plan.rateHz <= 384000 && !plan.items.empty() &&
           plan.items.size() <= listeningLimits::items && conditions <= listeningLimits::systems + 3 &&
           std::ssize(plan.trainingData) <= conditions && !plan.listRatedIndices().empty() &&
           std::ssize(std::set(std::from_range, plan.conditions)) == conditions &&
           std::ranges::all_of(plan.items, isValidItem) && (kind != TestKind::Abx || conditions == 2) &&
           (kind != TestKind::Preference || conditions >= 2) &&
           (kind != TestKind::Mushra || plan.findCondition(referenceName));
}

} // namespace

std::string serializeTestPlan(const TestPlan& plan) {
    nlohmann::ordered_json json = {{"format", formatName},
                                   {"version", plan.options.briefing.isEmpty() ? 1 : testPlanFormatVersion},
                                   {"id", plan.id},
                                   {"kind", getTestKindInfo(plan.options.kind).key}};
    forEachOption(plan.options, [&](const char* key, const auto& member) { json[key] = member; });
    json["rate_hz"] = plan.rateHz;
    json["conditions"] = plan.conditions;
    json["notes"] = plan.notes;
    if (!plan.trainingData.empty()) {
        json["training_data"] = plan.trainingData;
    }
    if (!plan.options.briefing.isEmpty()) {
        json["briefing"] = serializeBriefing(plan.options.briefing);
    }
    for (const ListeningItem& item : plan.items) {
        json["items"].push_back(serializeListeningItem(item));
    }
    return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

TestPlan parseTestPlan(std::string_view text) {
    TestPlan plan;
    try {
        plan = readPlan(parseJson(text));
    } catch (const nlohmann::json::exception& error) {
        throw Error(std::string("is damaged (") + error.what() + ")");
    }
    validateTestOptions(plan.options);
    if (!isConsistent(plan)) {
        throw Error("is damaged: its items and conditions are inconsistent with each other or with the test kind");
    }
    return plan;
}

TestPlan readTestPlan(const std::filesystem::path& directoryOrFile) {
    std::error_code errorCode;
    const auto file = is_directory(directoryOrFile, errorCode) ? directoryOrFile / planFileName : directoryOrFile;
    const std::string text = readFile(file, maxPlanBytes);
    try {
        TestPlan plan = parseTestPlan(text);
        plan.directory = absolute(file).parent_path();
        return plan;
    } catch (const Error& error) {
        throw Error(file, error.what());
    }
}

} // namespace sunder
