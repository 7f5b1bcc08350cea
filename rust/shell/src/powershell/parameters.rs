//! Binds arguments to a command's parameters, by abbreviated name or by position.

use super::{Values, as_path};
use crate::options::listed;

/// The parameters of the known cmdlets that take a value. Of those that an abbreviation fits,
/// the first counts.
const VALUED: &str = "path literalpath value destination destinationpath filepath newname name \
    itemtype type encoding filter include exclude inputobject outfile uri pattern childpath \
    target totalcount tail head first last skip depth delimiter width variable context stream \
    readcount method headers body contenttype useragent timeoutsec compressionlevel typename \
    argumentlist workingdirectory redirectstandardoutput redirectstandarderror windowstyle verb \
    erroraction errorvariable warningaction outvariable ea pspath lp attributes expandproperty";
const SWITCHES: &str = "force recurse whatif append confirm nonewline noclobber passthru raw file \
    directory container verbose parent leaf resolve wait";

#[derive(Clone)]
pub enum Argument {
    /// In lower case, without its dash, and with the value that followed a colon.
    Name(String, Option<Values>),
    Value(Values),
}

impl Argument {
    pub fn of(text: &str) -> Argument {
        match text.strip_prefix('-').filter(|name| name.starts_with(char::is_alphabetic)) {
            Some(name) => Argument::Name(name.to_ascii_lowercase(), None),
            None => Argument::Value(vec![text.into()]),
        }
    }
}

#[derive(Default)]
pub struct Bound {
    named: Vec<(String, Values)>,
    /// One of the names is not known, as in `rm -rf`.
    pub is_foreign: bool,
}

impl Bound {
    /// `positions` names the parameters that need no name, in order. Surplus values join the first.
    pub fn new(arguments: &[Argument], positions: &str) -> Bound {
        let (mut bound, mut loose, mut rest) =
            (Bound::default(), Vec::new(), arguments.iter().peekable());
        while let Some(argument) = rest.next() {
            let (given, attached) = match argument {
                Argument::Name(given, attached) => (given.as_str(), attached.clone()),
                Argument::Value(values) => {
                    loose.push(values);
                    continue;
                }
            };
            let known =
                || [positions, SWITCHES, VALUED].into_iter().flat_map(str::split_whitespace);
            let name = known()
                .find(|name| *name == given)
                .or_else(|| known().find(|name| name.starts_with(given)));
            bound.is_foreign |= name.is_none() && given.len() < 4;
            let name = match name.unwrap_or(given) {
                "literalpath" | "filepath" | "pspath" | "lp" => "path",
                "destinationpath" => "destination",
                "type" => "itemtype",
                name => name,
            };
            let takes_value = listed(VALUED, name) || listed(positions, name);
            let next = rest.next_if(|next| {
                takes_value && attached.is_none() && matches!(next, Argument::Value(_))
            });
            let values = if let Some(Argument::Value(values)) = next {
                Some(values.clone())
            } else {
                attached
            };
            bound.named.push((name.into(), values.unwrap_or_default()));
        }
        let mut loose = loose.into_iter();
        for name in positions.split_whitespace() {
            if bound.get(name).is_none() {
                bound.named.extend(loose.next().map(|values| (name.into(), values.clone())));
            }
        }
        if let (["path"], Some(path)) =
            (&[positions][..], bound.named.iter_mut().find(|it| it.0 == "path"))
        {
            path.1.extend(loose.flatten().cloned());
        }
        bound
    }

    pub fn get(&self, name: &str) -> Option<&Values> {
        self.named.iter().find(|(given, _)| given == name).map(|(_, values)| values)
    }

    pub fn has(&self, switch: &str) -> bool {
        self.get(switch).is_some_and(|values| *values != ["false"])
    }

    pub fn paths(&self, name: &str) -> Option<Values> {
        self.get(name).map(|values| values.iter().map(|text| as_path(text)).collect())
    }

    pub fn path(&self, name: &str) -> Option<String> {
        self.get(name)?.first().map(|text| as_path(text))
    }
}
