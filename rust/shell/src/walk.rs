//! Follows the syntax tree, through every branch and each literal turn of a loop.

use crate::Result;
use crate::scripts::Written;
use crate::shell::{SILENT, Shell, Stream};
use crate::word::{Arg, UNKNOWN};
use brush_parser::ast::{
    AndOr, AndOrList, Assignment, AssignmentName, AssignmentValue, Command,
    CommandPrefixOrSuffixItem as Item, CompoundCommand, CompoundList, CompoundListItem,
    ExtendedTestExpr, ForClauseCommand, IfClauseCommand, IoRedirect, Pipeline,
    ProcessSubstitutionKind, Program, RedirectList, SeparatorOperator, SimpleCommand,
};
use std::rc::Rc;

/// The fuel that one command uses.
const COMMAND_COST: usize = 256;
const SUBSTITUTED: &str = "/dev/fd/63";
const DECLARERS: [&str; 5] = ["export", "local", "declare", "readonly", "typeset"];

impl Shell<'_> {
    pub fn program(&mut self, program: &Program, stdin: Option<&str>) -> Result<Stream> {
        self.items(program.complete_commands.iter().flat_map(|list| &list.0), stdin)
    }

    pub fn list(&mut self, list: &CompoundList, stdin: Option<&str>) -> Result<Stream> {
        self.items(list.0.iter(), stdin)
    }

    fn items<'i>(
        &mut self,
        items: impl Iterator<Item = &'i CompoundListItem>,
        stdin: Option<&str>,
    ) -> Result<Stream> {
        let (mut output, mut items) = (SILENT, items.peekable());
        while let Some(CompoundListItem(chain, separator)) = items.next() {
            let run = |shell: &mut Shell| shell.chain(chain, stdin);
            let more = if matches!(separator, SeparatorOperator::Async) {
                self.checked_if(false, |shell| shell.subshell(run))
            } else {
                let stops = self.scope.strictness.errexit && chain.additional.is_empty();
                self.checked_if(stops || items.peek().is_none(), run)
            };
            append(&mut output, more?);
        }
        Ok(output)
    }

    fn chain(&mut self, chain: &AndOrList, stdin: Option<&str>) -> Result<Stream> {
        let last_or = chain.additional.iter().rposition(|next| matches!(next, AndOr::Or(_)));
        let mut output = self.checked_if(last_or.is_none(), |s| s.pipeline(&chain.first, stdin))?;
        for (at, next) in chain.additional.iter().enumerate() {
            match next {
                AndOr::And(pipeline) => {
                    let more = self.checked_if(last_or < Some(at), |s| s.pipeline(pipeline, stdin));
                    append(&mut output, more?)
                }
                AndOr::Or(pipeline) => {
                    output = self.branches([pipeline], true, |s, p| s.pipeline(p, stdin))?
                }
            }
        }
        Ok(output)
    }

    fn pipeline(&mut self, pipeline: &Pipeline, stdin: Option<&str>) -> Result<Stream> {
        self.spend(COMMAND_COST)?;
        if let [command] = pipeline.seq.as_slice() {
            return self.checked_if(!pipeline.bang, |shell| shell.command(command, stdin));
        }
        let (mut stream, first) = (None, self.noted());
        for (index, command) in pipeline.seq.iter().enumerate() {
            let input = if index == 0 { stdin } else { stream.as_deref() };
            let counts = self.scope.strictness.pipefail || index + 1 == pipeline.seq.len();
            stream = self.subshell(|shell| {
                if index > 0 {
                    shell.scope.upstream = first..shell.noted();
                }
                shell.checked_if(counts && !pipeline.bang, |shell| shell.command(command, input))
            })?;
        }
        Ok(stream)
    }

    fn command(&mut self, command: &Command, stdin: Option<&str>) -> Result<Stream> {
        self.spend(COMMAND_COST)?;
        match command {
            Command::Simple(simple) => self.simple(simple, stdin),
            Command::Compound(compound, redirects) => {
                self.redirected_compound(compound, redirects, stdin)
            }
            Command::Function(function) => {
                // The tree is copied, so pay for its size. Its `Display` is cubic in the depth.
                self.spend(format!("{:?}", function.body).len())?;
                self.functions.insert(function.fname.value.clone(), Rc::new(function.body.clone()));
                Ok(SILENT)
            }
            Command::ExtendedTest(test, redirects) => {
                self.redirected(&all(redirects), stdin, |shell, _| shell.test(&test.expr))
            }
        }
    }

    pub fn redirected_compound(
        &mut self,
        compound: &CompoundCommand,
        redirects: &Option<RedirectList>,
        stdin: Option<&str>,
    ) -> Result<Stream> {
        let is_group =
            matches!(compound, CompoundCommand::BraceGroup(_) | CompoundCommand::Subshell(_));
        self.redirected(&all(redirects), stdin, |shell, stdin| {
            shell.checked_if(is_group, |shell| shell.compound(compound, stdin))
        })
    }

    fn compound(&mut self, compound: &CompoundCommand, stdin: Option<&str>) -> Result<Stream> {
        match compound {
            CompoundCommand::Arithmetic(_) => Ok(SILENT),
            CompoundCommand::BraceGroup(group) => self.list(&group.list, stdin),
            CompoundCommand::Subshell(group) => {
                self.subshell(|shell| shell.list(&group.list, stdin))
            }
            CompoundCommand::Coprocess(job) => {
                self.subshell(|shell| shell.command(&job.body, None))
            }
            CompoundCommand::ForClause(clause) => self.for_loop(clause),
            CompoundCommand::IfClause(clause) => self.if_clause(clause),
            CompoundCommand::ArithmeticForClause(clause) => {
                self.list(&clause.body.list, None).map(|_| None)
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.list(&clause.0, stdin)?;
                // The condition has read it.
                self.scope.upstream = 0..0;
                self.list(&clause.1.list, None).map(|_| None)
            }
            CompoundCommand::CaseClause(clause) => {
                self.spend(clause.cases.len())?;
                self.string(&clause.value.value)?;
                let bodies = clause.cases.iter().filter_map(|case| case.cmd.as_ref());
                self.branches(bodies, true, |shell, body| shell.list(body, None))
            }
        }
    }

    fn for_loop(&mut self, clause: &ForClauseCommand) -> Result<Stream> {
        let mut values = Vec::new();
        match (&clause.values, &self.scope.arguments) {
            (Some(words), _) => {
                for word in words {
                    values.extend(self.fields(&word.value)?);
                }
            }
            (None, Some(arguments)) => values.extend(arguments.iter().cloned()),
            (None, None) => values.push(Arg::new(UNKNOWN)),
        }
        let mut output =
            values.iter().all(|value| value.is_known() && !value.glob).then(String::new);
        for value in values {
            self.spend(value.text.len())?;
            self.set(&clause.variable_name, vec![value])?;
            append(&mut output, self.list(&clause.body.list, None)?);
        }
        Ok(output)
    }

    fn if_clause(&mut self, clause: &IfClauseCommand) -> Result<Stream> {
        self.list(&clause.condition, None)?;
        let elses = clause.elses.as_deref().unwrap_or_default();
        let optional = elses.last().is_none_or(|last| last.condition.is_some());
        let elses = elses.iter().map(|other| (other.condition.as_ref(), &other.body));
        let branches = [(None, &clause.then)].into_iter().chain(elses);
        self.branches(branches, optional, |shell, (condition, body)| {
            condition.map(|condition| shell.list(condition, None)).transpose()?;
            shell.list(body, None)
        })
    }

    /// Follows each branch from the same folder. If they can end apart, the folder is unknown.
    fn branches<T>(
        &mut self,
        branches: impl IntoIterator<Item = T>,
        optional: bool,
        run: impl Fn(&mut Shell, T) -> Result<Stream>,
    ) -> Result<Stream> {
        let start = self.scope.cwd.clone();
        let mut end = optional.then(|| start.clone());
        for branch in branches {
            self.scope.cwd = start.clone();
            self.checked_if(false, |shell| run(shell, branch))?;
            let cwd = self.scope.cwd.take();
            end = Some(cwd.filter(|cwd| end.is_none_or(|end| end.as_ref() == Some(cwd))));
        }
        self.scope.cwd = end.flatten();
        Ok(None)
    }

    /// A test touches nothing, but a command within one of its words may.
    fn test(&mut self, test: &ExtendedTestExpr) -> Result<Stream> {
        match test {
            ExtendedTestExpr::And(a, b) | ExtendedTestExpr::Or(a, b) => {
                self.test(a).and_then(|_| self.test(b))
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => {
                self.test(inner)
            }
            ExtendedTestExpr::UnaryTest(_, word) => self.string(&word.value).map(|_| SILENT),
            ExtendedTestExpr::BinaryTest(_, a, b) => {
                self.string(&a.value)?;
                self.string(&b.value).map(|_| SILENT)
            }
        }
    }

    fn simple(&mut self, command: &SimpleCommand, stdin: Option<&str>) -> Result<Stream> {
        let (mut args, mut redirects, mut assignments) = (Vec::new(), Vec::new(), Vec::new());
        let name = command.word_or_name.as_ref().map(|word| word.value.as_str());
        let declares = name.is_some_and(|name| DECLARERS.contains(&name));
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            match item {
                Item::IoRedirect(redirect) => redirects.push(redirect),
                Item::AssignmentWord(assignment, _) => assignments.push(assignment),
                Item::Word(_) | Item::ProcessSubstitution(..) => {}
            }
        }
        if let Some(name) = name {
            args = self.fields(name)?;
        }
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            match item {
                Item::IoRedirect(redirect) => redirects.push(redirect),
                Item::AssignmentWord(assignment, _) if declares => {
                    self.assign(assignment, name == Some("export"))?
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    args.extend(self.fields(&word.value)?)
                }
                Item::ProcessSubstitution(kind, inner) => {
                    let first = self.noted();
                    let text = self.process_substitution(kind, &inner.list)?;
                    // They all get one name, so the text of several cannot be told apart.
                    let text = text.filter(|_| args.iter().all(|arg| arg.text != SUBSTITUTED));
                    let (has_gaps, text) = (text.is_none(), text.unwrap_or_default());
                    self.written
                        .insert(SUBSTITUTED.into(), Written { text, whole: true, has_gaps });
                    self.note_pipe(SUBSTITUTED, first);
                    args.push(Arg::new(SUBSTITUTED));
                }
            }
        }
        self.redirected(&redirects, stdin, |shell, stdin| {
            if args.is_empty() && assignments.is_empty() && shell.scope.input.is_some() {
                // `$(< file)` is short for this.
                args.push(Arg::new("cat"));
            }
            let outer = (!args.is_empty() && !assignments.is_empty())
                .then(|| (shell.scope.variables.clone(), shell.scope.environment.clone()));
            let environment = shell.scope.environment.clone();
            assignments.iter().try_for_each(|each| shell.assign(each, true))?;
            if args.is_empty() && !assignments.is_empty() {
                shell.note_assignment()?;
                shell.scope.environment = environment;
            }
            let output = shell.run(&args, stdin);
            if let Some(outer) = outer {
                (shell.scope.variables, shell.scope.environment) = outer;
            }
            output
        })
    }

    pub fn process_substitution(
        &mut self,
        kind: &ProcessSubstitutionKind,
        list: &CompoundList,
    ) -> Result<Stream> {
        let run = |shell: &mut Shell| shell.nested(|shell| shell.list(list, None));
        let output = self.checked_if(false, |shell| shell.subshell(run))?;
        Ok(output.filter(|_| matches!(kind, ProcessSubstitutionKind::Read)))
    }

    fn assign(&mut self, assignment: &Assignment, exports: bool) -> Result<()> {
        let (AssignmentName::VariableName(name) | AssignmentName::ArrayElementName(name, _)) =
            &assignment.name;
        let mut values = Vec::new();
        match &assignment.value {
            AssignmentValue::Scalar(word) => {
                let old = if assignment.append { self.variable(name)? } else { Vec::new() };
                let new = self.string(&word.value)?;
                let old = old.into_iter().next().unwrap_or_default();
                values.push(new.with_text(old.text + &new.text));
            }
            AssignmentValue::Array(elements) => {
                if assignment.append {
                    values = self.variable(name)?;
                }
                for (_, word) in elements {
                    values.extend(self.fields(&word.value)?);
                }
            }
        }
        if matches!(assignment.name, AssignmentName::ArrayElementName(..)) {
            values = vec![Arg::new(UNKNOWN)];
        }
        if let Some(value) = values.first().filter(|_| exports) {
            self.note_variable(name, &value.text)?;
        }
        self.set(name, values)
    }

    fn variable(&mut self, name: &str) -> Result<Vec<Arg>> {
        Ok(self.look_up(name)?.unwrap_or_else(|| vec![Arg::new(UNKNOWN)]))
    }
}

fn all(redirects: &Option<RedirectList>) -> Vec<&IoRedirect> {
    redirects.iter().flat_map(|list| &list.0).collect()
}

fn append(output: &mut Stream, more: Stream) {
    *output = output.take().zip(more).map(|(output, more)| output + &more);
}
