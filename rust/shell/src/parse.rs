//! Gives a skeleton to brush-parser, after refusing what would overwhelm it.

use crate::word::is_name;
use crate::{Result, Unparsed};
use brush_parser::{ParserOptions, Token, ast::Program, parse_tokens, uncached_tokenize_str};

const LONGEST: usize = 256 << 10;
/// Bounds the parser's recursion, however these nest.
const MOST_COMPOUNDS: usize = 400;
/// The fuel that parsing one token once uses.
const TOKEN_COST: usize = 16;

pub fn skeleton(text: &str, fuel: &mut usize) -> Result<Program> {
    // Here-documents were lifted, so a `<<` that is left was pieced together from other text.
    if text.len() > LONGEST || text.split(|c| c != '<').any(|run| !matches!(run.len(), 0 | 1 | 3)) {
        return Err(Unparsed);
    }
    let options = ParserOptions { enable_extended_globbing: false, ..ParserOptions::default() };
    let tokens = uncached_tokenize_str(text, &options.tokenizer_options()).map_err(|_| Unparsed)?;
    *fuel = fuel.saturating_sub(tokens.len() * TOKEN_COST);
    *fuel = fuel.checked_sub(cost(&tokens).ok_or(Unparsed)?).ok_or(Unparsed)?;
    parse_tokens(&tokens, &options).map_err(|_| Unparsed)
}

/// An upper estimate of the parser's work, or `None` if it could overflow or panic.
///
/// The grammar backtracks over whatever lies within parentheses or `case`, once for each level.
fn cost(tokens: &[Token]) -> Option<usize> {
    let text = |at: usize| tokens.get(at).map_or("", Token::to_str);
    let mut open = Vec::new();
    let (mut total, mut compounds, mut in_test) = (0usize, 0, false);
    for at in 0..tokens.len() {
        let (token, next) = (text(at), text(at + 1));
        match token {
            "(" => open.push(token),
            "case" if matches!(text(at + 2), "in" | "\n") => open.push(token),
            ")" if open.last() == Some(&"(") => drop(open.pop()),
            "esac" if open.last() == Some(&"case") => {
                let ends_case =
                    matches!(text(at - 1), "\n" | ";" | ";;") && !matches!(next, ")" | "|");
                open.truncate(open.len() - usize::from(ends_case));
            }
            // `]]` can also be an operand, so it does not show that the test has ended.
            "[[" => in_test = true,
            "{" | "if" | "for" | "while" | "until" | "coproc" | "!" => compounds += 1,
            "&&" | "||" if in_test => compounds += 1,
            _ if is_hazard(token, next) => return None,
            _ => {}
        }
        let repeats = 3usize.checked_pow(open.len().try_into().ok()?)?;
        total = total.checked_add(repeats.checked_mul(TOKEN_COST + token.len())?)?;
    }
    (compounds <= MOST_COMPOUNDS).then_some(total)
}

/// A descriptor too large for its integer, or subscripts within subscripts.
fn is_hazard(token: &str, next: &str) -> bool {
    let descriptor = next.starts_with(['<', '>']) && token.bytes().all(|b| b.is_ascii_digit());
    let subscript = token.split_once('[').filter(|(name, _)| is_name(name));
    (descriptor && token.parse::<i32>().is_err())
        || subscript.is_some_and(|(_, rest)| rest.matches('[').count() > 4)
}
