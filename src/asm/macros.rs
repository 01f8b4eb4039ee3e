//! `.macro`, `.define` and `.repeat`: recording their tokens, and calling them.

use super::expand::Call;
use super::names::Name;
use super::options::Feature;
use super::token::{Directive, Kind, Token};
use super::{Assembler, Result};
use indexmap::{IndexMap, IndexSet};
use std::rc::Rc;

pub struct Macro {
    parameters: usize,
    /// For each `.local` name, whether it is an identifier or a cheap local.
    locals: Vec<Kind>,
    pub body: Rc<[Token]>,
}

impl Assembler<'_> {
    /// `.macro name [parameter, ...]`, lines, `.endmacro`
    pub fn define_macro(&mut self) -> Result {
        let start = self.token;
        let checked = self.check_macro_name();
        let definition = self.recording(|this| {
            this.advance();
            let parameters = this.parameters()?;
            this.end_line()?;
            let (mut body, mut locals) = (Vec::new(), IndexMap::new());
            while !this.accept(Kind::Directive(Directive::EndMacro)) {
                if this.token.kind == Kind::End {
                    return Err(this.fail_at(start.position, "this macro has no `.endmacro`"));
                } else if this.accept(Kind::Directive(Directive::Local)) {
                    this.each(|this| {
                        let kind =
                            if this.token.kind == Kind::CheapLocal { Kind::CheapLocal } else { Kind::Identifier };
                        locals.insert(this.expect(kind, "a name")?.name(), kind);
                        Ok(())
                    })?;
                    this.end_line()?;
                } else {
                    body.push(this.take());
                }
            }
            locals.reverse();
            Ok(Macro::new(body, &parameters, &locals))
        })?;
        checked.map(|()| self.names[start.name()].macro_ = Some(definition))
    }

    /// `.define name[(parameter, ...)] tokens`, with the keyword as the current token
    pub fn define_token_macro(&mut self) -> Result {
        self.advance_quoting();
        let name = self.token.name();
        self.check_macro_name()?;
        // Until its body is complete, the name may not be used.
        let definition = self.recording(|this| {
            this.advance();
            let mut parameters = IndexSet::new();
            if this.accept(Kind::OpenParen) {
                parameters = this.parameters()?;
                this.expect(Kind::CloseParen, "`)` after the parameters")?;
            }
            let mut body = Vec::new();
            while !this.token.ends_line() {
                if this.token.kind == Kind::Identifier && this.token.name() == name {
                    return Err(this.fail("a `.define` cannot use its own name"));
                }
                body.push(this.take());
            }
            Ok(Macro::new(body, &parameters, &IndexMap::new()))
        })?;
        self.names[name].define = Some(definition);
        Ok(())
    }

    /// `.undefine name`, with the keyword as the current token
    pub fn undefine(&mut self) -> Result {
        self.advance_quoting();
        let known = self.token.kind == Kind::Identifier && self.names[self.token.name()].define.take().is_some();
        if known { self.identifier().map(drop) } else { Err(self.expected("the name of a `.define`")) }
    }

    pub fn delete_macro(&mut self) -> Result {
        let definition = self.macro_here().ok_or_else(|| self.expected("the name of a macro"))?;
        if Rc::strong_count(&definition.body) > 1 {
            return Err(self.fail("a macro cannot be deleted while it is being expanded"));
        }
        self.names[self.token.name()].macro_ = None;
        self.identifier().map(drop)
    }

    /// `.repeat count [, counter]`, lines, `.endrepeat`
    pub fn repeat(&mut self) -> Result {
        let start = self.token.position;
        let rounds = self.constant_in(0..=u32::MAX.into(), "the count")? as u32;
        let counter = self.optional(Self::identifier)?;
        let body = self.recording(|this| {
            this.end_line()?;
            let (mut body, mut depth) = (Vec::new(), 0);
            loop {
                let token = this.take();
                match token.kind {
                    Kind::End => return Err(this.fail_at(start, "this `.repeat` has no `.endrepeat`")),
                    Kind::Directive(Directive::EndRepeat) if depth == 0 => return Ok(body),
                    Kind::Directive(Directive::EndRepeat) => depth -= 1,
                    Kind::Directive(Directive::Repeat) => depth += 1,
                    _ => {}
                }
                body.push(token);
            }
        })?;
        self.push_list(body.into(), rounds, counter)
    }

    /// The macro that the current token names.
    pub fn macro_here(&self) -> Option<Rc<Macro>> {
        (self.token.kind == Kind::Identifier).then(|| self.names[self.token.name()].macro_.clone())?
    }

    pub fn call_macro(&mut self, definition: &Macro) -> Result {
        let mut call = self.new_call();
        for &kind in &definition.locals {
            let start = if kind == Kind::CheapLocal { &[self.settings.local_start][..] } else { &[] };
            let name = [start, format!("LOCAL-MACRO_SYMBOL-{:04X}", self.expansion.locals_made).as_bytes()].concat();
            call.locals.push(Token { kind, value: self.names.intern(&name).0, ..Token::default() });
            self.expansion.locals_made += 1;
            self.spend(32)?;
        }
        self.reading_arguments(|this| {
            if this.token.ends_line() {
                return Ok(());
            }
            this.each(|this| {
                if call.ends.len() == definition.parameters {
                    let hint = "put an argument that holds a comma between `{` and `}`";
                    let text = format!("too many arguments: the macro takes {}", definition.parameters);
                    return Err(this.fail_with(crate::object::Message::error(text).hint(hint)));
                }
                this.argument(&mut call)
            })?;
            this.at_line_end()
        })?;
        self.push_call(definition, call)
    }

    pub fn call_define(&mut self, definition: &Macro) -> Result {
        let mut call = self.new_call();
        self.reading_arguments(|this| {
            for index in 0..definition.parameters {
                if index > 0 {
                    this.comma()?;
                }
                let before = call.tokens.len();
                this.argument(&mut call)?;
                if call.tokens.len() == before {
                    return Err(this.fail(format!("argument {} of this `.define` is empty", index + 1)));
                }
            }
            Ok(())
        })?;
        call.follower = Some(self.token);
        self.push_call(definition, call)
    }

    /// Steps over a macro's name and reads what follows.
    fn reading_arguments(&mut self, read: impl FnOnce(&mut Self) -> Result) -> Result {
        self.expansion.macro_depth += 1;
        let result = self.nested(|this| {
            this.advance();
            read(this)
        });
        self.expansion.macro_depth -= 1;
        result
    }

    fn argument(&mut self, call: &mut Call) -> Result {
        self.token_list(Kind::Comma, |token| call.tokens.push(token))?;
        call.ends.push(call.tokens.len() as u32);
        Ok(())
    }

    fn advance_quoting(&mut self) {
        self.expansion.quoting = true;
        self.advance();
        self.expansion.quoting = false;
    }

    fn recording<T>(&mut self, record: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expansion.recording = true;
        let result = record(self);
        self.expansion.recording = false;
        result
    }

    fn check_macro_name(&mut self) -> Result {
        if self.token.kind != Kind::Identifier {
            return Err(self.expected("the name of the macro"));
        }
        let (meaning, name) = (&self.names[self.token.name()], self.names.text(self.token.name()));
        if meaning.macro_.is_some() || meaning.define.is_some() {
            Err(self.fail(format!("a macro named `{name}` is already defined")))
        } else if self.instruction_here().is_some() && !self.settings.has(Feature::UbiquitousIdents) {
            Err(self.fail(format!("`{name}` is an instruction, so it cannot name a macro")))
        } else {
            Ok(())
        }
    }

    fn parameters(&mut self) -> Result<IndexSet<Name>> {
        let mut parameters = IndexSet::new();
        while self.token.kind == Kind::Identifier {
            if !parameters.insert(self.token.name()) {
                return Err(self.fail("two parameters have this name"));
            }
            self.advance();
            if !self.accept(Kind::Comma) {
                break;
            }
        }
        Ok(parameters)
    }
}

impl Macro {
    fn new(mut body: Vec<Token>, parameters: &IndexSet<Name>, locals: &IndexMap<Name, Kind>) -> Rc<Self> {
        for token in body.iter_mut().filter(|token| matches!(token.kind, Kind::Identifier | Kind::CheapLocal)) {
            if let Some(index) = parameters.get_index_of(&token.name()) {
                (token.kind, token.value) = (Kind::Parameter, index as u32);
            } else if let Some(index) = locals.get_index_of(&token.name()) {
                (token.kind, token.value) = (Kind::MacroLocal, index as u32);
            }
        }
        Rc::new(Self { parameters: parameters.len(), locals: locals.values().copied().collect(), body: body.into() })
    }
}
