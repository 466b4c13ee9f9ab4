#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sunder {

/// A node of a parsed formula's syntax tree.
struct Formula {
    enum class Kind {
        Row,           ///< any number of children, laid out horizontally
        Variable,      ///< `text`, in italics
        Upright,       ///< `text`: digits, words and punctuation
        Operator,      ///< `text`, with spacing on each side
        LargeOperator, ///< `text`, enlarged, such as a summation sign
        Fraction,      ///< two children: the numerator and the denominator
        Scripts,       ///< three children: the base, the subscript and the superscript
        Fenced,        ///< three children: the left delimiter, the body and the right delimiter
        Root,          ///< this kind and the following ones have one child
        Hat,
        Bold,
        Highlight
    };

    Kind kind = Kind::Row;
    std::string text;
    std::vector<Formula> children;

    bool operator==(const Formula&) const = default;
};

/// Parses the TeX subset that docs/lessons.md lists. Throws an Error that describes the syntax error.
Formula parseFormula(std::string_view tex);

} // namespace sunder
