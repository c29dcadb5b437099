//! Walks the syntax tree of a command.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, CompoundCommand, ExtendedTestExpr};
use brush_parser::ast::{BinaryPredicate, IoFileRedirectKind, IoFileRedirectTarget, IoRedirect, UnaryPredicate};
use guard_core::spell;
use guard_rules::Reach;

use super::parse::parse;
use super::words::{Certainty, Word};
use super::{Named, Script};
use crate::places::tidy;
use crate::{Places, Vocabulary};

/// Loops are unrolled, so the walk has a budget.
const MAX_STEPS: usize = 2000;
const MAX_FOLDERS: usize = 16;

pub(super) struct Walk<'a> {
    pub vocabulary: &'a Vocabulary,
    pub places: &'a Places,
    pub script: Script,
    /// Every folder that the shell may be in, the likeliest last.
    pub folders: Vec<PathBuf>,
    pub variables: HashMap<String, Word>,
    /// Whether what is being walked runs exactly once, in the shell itself.
    pub is_certain: bool,
    pub is_fed: bool,
    steps: usize,
}

impl<'a> Walk<'a> {
    pub fn new(folder: &Path, vocabulary: &'a Vocabulary, places: &'a Places) -> Self {
        let (script, folders, variables) = (Script::default(), vec![folder.to_owned()], HashMap::new());
        Self { vocabulary, places, script, folders, variables, is_certain: true, is_fed: false, steps: 0 }
    }

    pub fn run(mut self, command: &str) -> Script {
        if command.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')) {
            self.doubt("it has control characters");
        }
        self.source(command);
        self.script
    }

    pub fn doubt(&mut self, why: impl Into<String>) {
        self.script.doubt.get_or_insert_with(|| why.into());
    }

    pub fn source(&mut self, text: &str) {
        match parse(text) {
            Some(program) => program.complete_commands.iter().for_each(|list| self.list(list)),
            None => {
                self.doubt("it could not be parsed");
                self.guess_transfers(text);
            }
        }
    }

    /// Walks something that may run never, often, or in a subshell.
    pub fn uncertainly(&mut self, walk: impl FnOnce(&mut Self)) {
        let was_certain = std::mem::replace(&mut self.is_certain, false);
        walk(self);
        self.is_certain = was_certain;
    }

    fn list(&mut self, list: &ast::CompoundList) {
        for ast::CompoundListItem(chain, separator) in &list.0 {
            if matches!(separator, ast::SeparatorOperator::Async) {
                self.doubt("it leaves a job running");
            }
            self.pipeline(&chain.first);
            for ast::AndOr::And(next) | ast::AndOr::Or(next) in &chain.additional {
                self.uncertainly(|walk| walk.pipeline(next));
            }
        }
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline) {
        let before = (self.is_certain, self.is_fed);
        self.is_certain &= pipeline.seq.len() == 1;
        for (index, command) in pipeline.seq.iter().enumerate() {
            self.is_fed = before.1 || index > 0;
            self.command(command);
        }
        (self.is_certain, self.is_fed) = before;
    }

    fn command(&mut self, command: &ast::Command) {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return self.doubt("it is too long to follow");
        }
        match command {
            ast::Command::Simple(simple) => self.simple(simple),
            ast::Command::Compound(compound, redirects) => {
                redirects.iter().flat_map(|list| &list.0).for_each(|redirect| self.redirect(redirect));
                self.uncertainly(|walk| walk.compound(compound));
            }
            ast::Command::ExtendedTest(test, redirects) => {
                redirects.iter().flat_map(|list| &list.0).for_each(|redirect| self.redirect(redirect));
                self.test(&test.expr);
            }
            ast::Command::Function(function) => {
                self.doubt("it defines a function");
                self.uncertainly(|walk| walk.compound(&function.body.0));
            }
        }
    }

    fn compound(&mut self, compound: &CompoundCommand) {
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list),
            CompoundCommand::Subshell(subshell) => self.list(&subshell.list),
            CompoundCommand::ForClause(clause) => self.for_loop(clause),
            CompoundCommand::IfClause(clause) => {
                let others =
                    clause.elses.iter().flatten().flat_map(|other| other.condition.iter().chain([&other.body]));
                [&clause.condition, &clause.then].into_iter().chain(others).for_each(|list| self.list(list));
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.doubt("it loops on a condition");
                self.list(&clause.0);
                self.list(&clause.1.list);
            }
            other => {
                self.doubt("it uses arithmetic, `case` or a coprocess");
                self.guess_transfers(&other.to_string());
            }
        }
    }

    fn for_loop(&mut self, clause: &ast::ForClauseCommand) {
        let mut values: Vec<Word> = clause.values.iter().flatten().flat_map(|word| self.words(&word.value)).collect();
        if values.is_empty() {
            values.push(Word::unknown());
        }
        if self.variables.get(&clause.variable_name).is_some_and(|known| known.certainty != Certainty::Unknown) {
            self.doubt("it loops over a variable that is in use");
        }
        let folders = self.folders.len();
        for value in values {
            self.set_variable(&clause.variable_name, value);
            self.list(&clause.body.list);
        }
        // One glob stands for any number of turns, so what a turn leaves behind for the next cannot be followed.
        if self.folders.len() != folders {
            self.doubt("it changes folder in a loop");
        }
        self.variables.insert(clause.variable_name.clone(), Word::unknown());
    }

    /// Comparisons of numbers and `-v` evaluate their operands as arithmetic, which can run commands.
    fn test(&mut self, test: &ExtendedTestExpr) {
        use BinaryPredicate::{StringDoesNotExactlyMatchPattern, StringDoesNotExactlyMatchString};
        use BinaryPredicate::{StringExactlyMatchesPattern, StringExactlyMatchesString};
        use UnaryPredicate::{ShellVariableIsSetAndAssigned, ShellVariableIsSetAndNameRef};
        match test {
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                [left, right].into_iter().for_each(|side| self.test(side));
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => self.test(inner),
            ExtendedTestExpr::UnaryTest(predicate, word)
                if !matches!(predicate, ShellVariableIsSetAndAssigned | ShellVariableIsSetAndNameRef) =>
            {
                self.words(&word.value);
            }
            ExtendedTestExpr::BinaryTest(
                StringExactlyMatchesPattern
                | StringDoesNotExactlyMatchPattern
                | StringExactlyMatchesString
                | StringDoesNotExactlyMatchString,
                left,
                right,
            ) => [left, right].into_iter().for_each(|word| _ = self.words(&word.value)),
            _ => self.doubt("it has a test that can evaluate code"),
        }
    }

    fn simple(&mut self, command: &ast::SimpleCommand) {
        let mut words = Vec::new();
        let mut assignments = Vec::new();
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            match item {
                Item::AssignmentWord(assignment, _) => assignments.push(assignment),
                other => self.item(other, &mut words),
            }
        }
        words.extend(command.word_or_name.iter().flat_map(|word| self.words(&word.value)));
        command.suffix.iter().flat_map(|suffix| &suffix.0).for_each(|item| self.item(item, &mut words));
        assignments.into_iter().for_each(|assignment| self.assign(assignment, !words.is_empty()));
        if words.first().is_some_and(|name| name.text == "cd" && name.is_exact()) {
            self.change_folder(&words[1..]);
        } else if !words.is_empty() {
            self.program(&words, &|| command.to_string());
        }
    }

    fn item(&mut self, item: &Item, words: &mut Vec<Word>) {
        match item {
            Item::Word(word) | Item::AssignmentWord(_, word) => words.extend(self.words(&word.value)),
            Item::IoRedirect(redirect) => self.redirect(redirect),
            Item::ProcessSubstitution(kind, subshell) => {
                self.substitute_process(kind, subshell);
                words.push(Word::exact("/dev/fd/63"));
            }
        }
    }

    fn substitute_process(&mut self, kind: &ast::ProcessSubstitutionKind, subshell: &ast::SubshellCommand) {
        if matches!(kind, ast::ProcessSubstitutionKind::Write) {
            self.doubt("it writes to another process");
        }
        self.uncertainly(|walk| walk.list(&subshell.list));
        self.is_fed = true;
    }

    fn assign(&mut self, assignment: &ast::Assignment, is_for_program: bool) {
        let (ast::AssignmentName::VariableName(name), ast::AssignmentValue::Scalar(value), false) =
            (&assignment.name, &assignment.value, assignment.append)
        else {
            return self.doubt("it uses an array");
        };
        let value = self.word(&value.value);
        if is_for_program {
            let setting = format!("{name}={}", value.text);
            let mut harmless = self.vocabulary.lists.harmless_variables.iter();
            if !value.is_exact() || !harmless.any(|glob| fast_glob::glob_match(glob, &setting)) {
                self.doubt(format!("it sets {}", spell::sample(name)));
            }
        } else if !self.is_certain && self.variables.contains_key(name) {
            self.doubt(format!("it may change {}", spell::sample(name)));
        } else {
            // A tilde after a colon is expanded in an assignment.
            let is_known = self.is_certain && value.is_exact() && !value.text.contains(":~");
            self.set_variable(name, if is_known { value } else { Word::unknown() });
        }
    }

    fn set_variable(&mut self, name: &str, value: Word) {
        if self.vocabulary.lists.steering_variables.matches(name) {
            self.doubt(format!("it sets {}", spell::sample(name)));
        }
        self.variables.insert(name.to_owned(), value);
    }

    pub fn change_folder(&mut self, arguments: &[Word]) {
        let target = match arguments {
            [] => self.places.home.clone(),
            [word] if word.is_exact() && !word.text.starts_with('-') => PathBuf::from(&word.text),
            _ => return self.doubt("it changes to a folder that cannot be known beforehand"),
        };
        // The change may fail, be skipped or be undone, so the old folders stay possible.
        for folder in self.folders.clone() {
            let joined = folder.join(&target);
            for next in [joined.clone(), tidy(&joined)] {
                self.folders.retain(|known| *known != next);
                self.folders.push(next);
            }
        }
        if self.folders.len() > MAX_FOLDERS {
            self.doubt("it changes folder too often to follow");
            self.folders.drain(..self.folders.len() - MAX_FOLDERS);
        }
    }

    /// Notes a path in every folder that the shell may be in.
    pub fn name(&mut self, path: &str, is_glob: bool, reach: Reach) {
        let folders = if path.starts_with('/') { &self.folders[..1] } else { &self.folders };
        self.script.named.extend(folders.iter().map(|folder| Named { path: folder.join(path), is_glob, reach }));
    }

    /// A path in the folder that the shell is likeliest to be in.
    pub fn likely_path(&self, path: &str) -> PathBuf {
        self.folders.last().map_or(path.into(), |folder| folder.join(path))
    }

    fn redirect(&mut self, redirect: &IoRedirect) {
        match redirect {
            IoRedirect::File(_, kind, IoFileRedirectTarget::Filename(word) | IoFileRedirectTarget::Duplicate(word)) => {
                let target = self.file(&word.value);
                let is_descriptor = target.is_exact() && (target.text == "-" || target.text.parse::<u8>().is_ok());
                match kind {
                    IoFileRedirectKind::DuplicateInput | IoFileRedirectKind::DuplicateOutput if is_descriptor => {}
                    IoFileRedirectKind::Read => self.read_from(&target),
                    kind => self.write_to(&target, matches!(kind, IoFileRedirectKind::Append)),
                }
            }
            IoRedirect::File(_, _, IoFileRedirectTarget::Fd(_)) => {}
            IoRedirect::File(_, _, IoFileRedirectTarget::ProcessSubstitution(kind, subshell)) => {
                self.substitute_process(kind, subshell);
            }
            IoRedirect::OutputAndError(word, appends) => {
                let target = self.file(&word.value);
                self.write_to(&target, *appends);
            }
            IoRedirect::HereString(_, word) => {
                self.word(&word.value);
                self.is_fed = true;
            }
            IoRedirect::HereDocument(_, document) => {
                // Parsers disagree on where a document with a fancy delimiter ends.
                let delimiter = document.here_end.value.trim_matches(['\'', '"']);
                if !delimiter.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
                    self.doubt("it has a here-document that is hard to delimit");
                } else if document.requires_expansion && document.doc.value.contains(['$', '`', '\\']) {
                    self.doubt("it has a here-document with expansions");
                }
                self.is_fed = true;
            }
        }
    }

    fn file(&mut self, raw: &str) -> Word {
        <[Word; 1]>::try_from(self.words(raw)).map_or(Word::unknown(), |[word]| word)
    }

    fn read_from(&mut self, file: &Word) {
        self.is_fed = true;
        // The shell itself connects to `/dev/tcp/HOST/PORT`.
        if file.text.starts_with("/dev/") && file.text != "/dev/null" {
            self.doubt("it reads from a device");
            self.script.fetches |= file.text.starts_with("/dev/tcp") || file.text.starts_with("/dev/udp");
        } else if file.certainty == Certainty::Unknown {
            self.doubt("it reads a file that cannot be known beforehand");
        }
        self.name(&file.text, !file.is_exact(), Reach::Files);
    }

    fn write_to(&mut self, file: &Word, appends: bool) {
        if !file.is_exact() {
            self.doubt("it writes to a file that cannot be known beforehand");
        } else if !["/dev/null", "/dev/stdout", "/dev/stderr"].contains(&file.text.as_str()) {
            self.doubt(format!("it writes to {}", spell::sample(&file.text)));
            let path = self.likely_path(&file.text);
            self.script.replaced.extend((!appends).then(|| path.clone()));
            self.script.outputs.push(path);
        }
    }
}
