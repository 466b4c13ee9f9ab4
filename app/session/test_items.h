#pragma once

#include "core/pipeline/inputs.h"

#include <span>

namespace sunder {

// These functions treat the test audio of Inputs as one list of zero, one or many items.

std::vector<TestItem> listTestItems(const Inputs& inputs);

/// The files that are set in `member` of the test items of `inputs`.
std::vector<AudioFileRef> listTestFiles(const Inputs& inputs, std::optional<AudioFileRef> TestItem::* member);

/// Replaces the test items. The shown file stays shown if `items` contain it, and otherwise the first item is shown.
void setTestItems(Inputs& inputs, std::vector<TestItem> items);

/// The index of the element of `items` that equals `item`, or else of the first with the same primary file.
std::optional<std::size_t> findTestItem(std::span<const TestItem> items, const TestItem& item);

/// Items that mix each of `files` with the test noise, at successive offsets. Throws Error past Project::maxTestItems.
std::vector<TestItem> makeSpeechTestItems(std::span<const AudioFileRef> files);

/// Items for `recordings`. A recording that is in `previousItems` keeps its reference. Throws Error past
/// Project::maxTestItems.
std::vector<TestItem> makeRecordingTestItems(std::span<const AudioFileRef> recordings,
                                             std::span<const TestItem> previousItems);

/// Replaces the references of `items`, which are recordings. One reference for one recording may have any name.
/// Otherwise they are matched by name as in makeMatchingName(), and equal names by their directories. Throws Error if a
/// name is ambiguous, or if there are references and none matches.
std::vector<TestItem> assignTestReferences(std::vector<TestItem> items, std::span<const AudioFileRef> references);

} // namespace sunder
