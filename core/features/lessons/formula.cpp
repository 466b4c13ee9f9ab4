#include "core/features/lessons/formula.h"

#include "core/base/error.h"

#include <algorithm>
#include <map>
#include <optional>

namespace sunder {
namespace {

using Kind = Formula::Kind;

constexpr std::size_t maxFormulaBytes = 1000;
constexpr int maxFormulaDepth = 16;

bool isAsciiLetter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

const std::map<std::string, Formula, std::less<>>& getSymbolTable() {
    static const auto table = [] {
        std::map<std::string, Formula, std::less<>> symbols;
        const auto add = [&](Kind kind, std::initializer_list<std::pair<const char*, const char*>> entries) {
            for (const auto& [token, text] : entries) {
                symbols[token] = {.kind = kind, .text = text};
            }
        };
        add(Kind::Variable, {{"\\alpha", "α"},
                             {"\\beta", "β"},
                             {"\\gamma", "γ"},
                             {"\\delta", "δ"},
                             {"\\epsilon", "ε"},
                             {"\\eta", "η"},
                             {"\\theta", "θ"},
                             {"\\lambda", "λ"},
                             {"\\mu", "μ"},
                             {"\\pi", "π"},
                             {"\\rho", "ρ"},
                             {"\\sigma", "σ"},
                             {"\\tau", "τ"},
                             {"\\phi", "φ"},
                             {"\\omega", "ω"}});
        add(Kind::Operator, {{"=", "="},
                             {"+", "+"},
                             {"-", "−"},
                             {"<", "<"},
                             {">", ">"},
                             {"*", "∗"},
                             {"\\approx", "≈"},
                             {"\\le", "≤"},
                             {"\\ge", "≥"},
                             {"\\leq", "≤"},
                             {"\\geq", "≥"},
                             {"\\ne", "≠"},
                             {"\\times", "×"},
                             {"\\cdot", "⋅"},
                             {"\\odot", "⊙"},
                             {"\\oslash", "⊘"},
                             {"\\to", "→"},
                             {"\\leftarrow", "←"},
                             {"\\rightarrow", "→"},
                             {"\\mid", "∣"},
                             {"\\in", "∈"},
                             {"\\pm", "±"}});
        add(Kind::Upright, {{"\\Delta", "Δ"},
                            {"\\Sigma", "Σ"},
                            {"\\top", "⊤"},
                            {"\\infty", "∞"},
                            {"\\partial", "∂"},
                            {"\\nabla", "∇"},
                            {"\\dots", "…"},
                            {"\\cdots", "⋯"},
                            {"\\|", "‖"},
                            {"\\{", "{"},
                            {"\\}", "}"},
                            {"\\%", "%"},
                            {"\\,", "\u2009"},
                            {"\\;", " "},
                            {"\\ ", " "},
                            {"\\quad", "\u2003"},
                            {"\\qquad", "\u2003\u2003"},
                            {"'", "′"},
                            {",", ",\u2009"},
                            {"\\log", "log"},
                            {"\\exp", "exp"},
                            {"\\min", "min"},
                            {"\\max", "max"},
                            {"\\cos", "cos"},
                            {"\\sin", "sin"}});
        add(Kind::LargeOperator, {{"\\sum", "∑"}, {"\\prod", "∏"}});
        return symbols;
    }();
    return table;
}

class FormulaParser {
public:
    explicit FormulaParser(std::string_view tex) : remaining_(tex) {}

    /// Parses up to and including the token `terminator`. An empty `terminator` stands for the end of the input.
    Formula parseRow(std::string_view terminator) {
        Formula row;
        for (std::string_view token = readToken(); token != terminator; token = readToken()) {
            if (token.empty()) {
                throw Error("a formula is missing a closing " + std::string(terminator));
            }
            if (token == "_" || token == "^") {
                attachScript(row, token);
            } else {
                row.children.push_back(parseAtom(token));
            }
        }
        return row;
    }

private:
    /// Consumes and returns the next token: a command or one UTF-8 character. Empty at the end of the input.
    std::string_view readToken() {
        remaining_.remove_prefix(std::min(remaining_.find_first_not_of(" \t\n"), remaining_.size()));
        std::size_t length = remaining_.starts_with('\\') ? 2 : 1;
        const bool isWord = length == 2 && remaining_.size() > 1 && isAsciiLetter(remaining_[1]);
        while (length < remaining_.size() &&
               (isWord ? isAsciiLetter(remaining_[length])
                       : (static_cast<unsigned char>(remaining_[length]) & 0xc0U) == 0x80U)) {
            ++length;
        }
        const std::string_view token = remaining_.substr(0, length);
        remaining_.remove_prefix(token.size());
        return token;
    }

    Formula parseArgument(std::string_view command) {
        const std::string_view token = readToken();
        if (token.empty() || token == "}" || token == "_" || token == "^") {
            throw Error(std::string(command) + " is missing an argument");
        }
        return parseAtom(token);
    }

    void attachScript(Formula& row, std::string_view scriptOperator) {
        if (row.children.empty()) {
            throw Error(std::string(scriptOperator) + " has no base symbol before it");
        }
        Formula& last = row.children.back();
        if (last.kind != Kind::Scripts) {
            last = {.kind = Kind::Scripts, .children = {std::move(last), {}, {}}};
        }
        Formula& script = last.children[scriptOperator == "_" ? 1 : 2];
        if (script != Formula()) {
            throw Error("one symbol has two of " + std::string(scriptOperator) + ": group them with braces");
        }
        script = parseArgument(scriptOperator);
    }

    Formula parseText(std::string_view command) {
        const std::size_t end = readToken() == "{" ? remaining_.find('}') : std::string_view::npos;
        if (end == std::string_view::npos) {
            throw Error(std::string(command) + " needs its text in braces");
        }
        Formula text{.kind = Kind::Upright, .text = std::string(remaining_.substr(0, end))};
        remaining_.remove_prefix(end + 1);
        return text;
    }

    Formula parseDelimiter() {
        const std::string_view token = readToken();
        if (token.size() == 1 && std::string_view("()[]|").contains(token)) {
            return {.kind = Kind::Upright, .text = std::string(token)};
        }
        if (token != "\\|" && token != "\\{" && token != "\\}") {
            throw Error("\\left and \\right need a bracket after them");
        }
        return getSymbolTable().find(token)->second;
    }

    std::optional<Formula> parseStructure(std::string_view token) {
        static const std::map<std::string_view, Kind> wrappers{
            {"\\sqrt", Kind::Root}, {"\\hat", Kind::Hat}, {"\\mathbf", Kind::Bold}, {"\\boxed", Kind::Highlight}};
        if (token == "{") {
            return parseRow("}");
        }
        // Braced lists are evaluated from left to right.
        if (token == "\\frac") {
            return Formula{.kind = Kind::Fraction, .children = {parseArgument(token), parseArgument(token)}};
        }
        if (token == "\\left") {
            return Formula{.kind = Kind::Fenced, .children = {parseDelimiter(), parseRow("\\right"), parseDelimiter()}};
        }
        if (token == "\\text" || token == "\\mathrm") {
            return parseText(token);
        }
        if (const auto wrapper = wrappers.find(token); wrapper != wrappers.end()) {
            return Formula{.kind = wrapper->second, .children = {parseArgument(token)}};
        }
        return std::nullopt;
    }

    Formula parseAtom(std::string_view token) {
        if (++depth_ > maxFormulaDepth) {
            throw Error("a formula is nested more than " + std::to_string(maxFormulaDepth) + " deep");
        }
        std::optional<Formula> found = parseStructure(token);
        --depth_;
        if (found) {
            return std::move(*found);
        }
        if (const auto symbol = getSymbolTable().find(token); symbol != getSymbolTable().end()) {
            return symbol->second;
        }
        if (token == "}" || token == "\\right") {
            throw Error("a formula has an unmatched " + std::string(token));
        }
        if (token.starts_with('\\') || token == "&") {
            throw Error("unknown formula command " + std::string(token));
        }
        return {.kind = isAsciiLetter(token[0]) ? Kind::Variable : Kind::Upright, .text = std::string(token)};
    }

    std::string_view remaining_;
    int depth_ = 0;
};

} // namespace

Formula parseFormula(std::string_view tex) {
    if (tex.size() > maxFormulaBytes) {
        throw Error("a formula is longer than " + std::to_string(maxFormulaBytes) + " bytes");
    }
    return FormulaParser(tex).parseRow({});
}

} // namespace sunder
