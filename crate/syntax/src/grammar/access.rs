//! Roles, privileges and comments. Their many other forms are accepted elsewhere, without being read.

use super::Grammar;
use super::kind::KINDS;
use crate::error::Result;
use crate::lexer::Kind;
use crate::{Access, Grant, Grantee, GrantsOf, Identifier, Name, NameForm, ObjectKind, Reach, Securable};

type AccessRule = fn(&mut Grammar) -> Result<Access>;

const RULES: &[(&str, AccessRule)] = &[
    ("CREATE ROLE IF NOT EXISTS|CREATE OR ALTER ROLE", |grammar| grammar.create_role(false, true)),
    ("CREATE ROLE", |grammar| grammar.create_role(false, false)),
    ("CREATE OR REPLACE ROLE", |grammar| grammar.create_role(true, false)),
    ("DROP ROLE", |grammar| Ok(Access::DropRole { if_exists: grammar.eat("IF EXISTS"), name: grammar.name()? })),
    ("USE ROLE", |grammar| grammar.name().map(Access::UseRole)),
    ("GRANT ROLE", |grammar| grammar.grant_role(false)),
    ("REVOKE ROLE", |grammar| grammar.grant_role(true)),
    ("GRANT", |grammar| grammar.grant(false)),
    ("REVOKE", |grammar| grammar.grant(true)),
    ("COMMENT IF EXISTS ON", |grammar| grammar.comment(true)),
    ("COMMENT ON", |grammar| grammar.comment(false)),
    ("SHOW GRANTS ON", |grammar| Ok(Access::ShowGrants(GrantsOf::On(grammar.securable()?)))),
    ("SHOW FUTURE GRANTS IN", |grammar| Ok(Access::ShowGrants(GrantsOf::FutureIn(grammar.securable()?)))),
    ("SHOW GRANTS TO", |grammar| Ok(Access::ShowGrants(GrantsOf::To(grammar.grantee()?)))),
    ("SHOW GRANTS OF ROLE", |grammar| Ok(Access::ShowGrants(GrantsOf::Role(grammar.name()?)))),
    ("SHOW ROLES", |grammar| Ok(Access::ShowRoles { like: grammar.after("LIKE", Grammar::string)? })),
];

const GRANTEES: &[(&str, &str)] = &[
    ("ROLE", "ROLE"),
    ("USER", "USER"),
    ("SHARE", "SHARE"),
    ("DATABASE ROLE", "DATABASE_ROLE"),
    ("APPLICATION ROLE", "APPLICATION_ROLE"),
];

impl Grammar {
    /// Consumes a whole statement of a form that is remembered, or nothing.
    pub(super) fn access(&mut self) -> Option<Access> {
        let start = self.position;
        let rule = self.choose(RULES)?;
        let access = rule(self).ok().filter(|_| self.at_statement_end() || self.at("->>") || self.at_next_statement());
        if access.is_none() {
            self.position = start;
        }
        access
    }

    fn create_role(&mut self, replaces: bool, if_not_exists: bool) -> Result<Access> {
        let name = self.name()?;
        let comment = self.after("COMMENT =", Self::string)?;
        self.skip_until(")")?;
        Ok(Access::CreateRole { name, replaces, if_not_exists, comment })
    }

    fn grant_role(&mut self, revokes: bool) -> Result<Access> {
        let role = self.name()?;
        self.expect(if revokes { "FROM" } else { "TO" })?;
        Ok(Access::GrantRole { revokes, role, grantee: self.grantee()? })
    }

    fn grant(&mut self, revokes: bool) -> Result<Access> {
        let only_option = revokes && self.eat("GRANT OPTION FOR");
        let privileges = self.list(Self::privilege)?;
        self.expect("ON")?;
        let reach = match self.take("ALL|FUTURE") {
            Some("ALL") => Reach::All(self.kinds_in()?),
            Some(_) => Reach::Future(self.kinds_in()?),
            None => Reach::Itself,
        };
        let target = self.securable()?;
        self.expect(if revokes { "FROM" } else { "TO" })?;
        let grantee = self.grantee()?;
        let grant_option = only_option || !revokes && self.eat("WITH GRANT OPTION");
        self.eat("CASCADE|RESTRICT|COPY CURRENT GRANTS|REVOKE CURRENT GRANTS");
        Ok(Access::Grant(Grant { revokes, privileges, reach, target, grantee, grant_option }))
    }

    fn privilege(&mut self) -> Result<Identifier> {
        let start = self.position;
        let mut text = self.word()?.text;
        while self.kind() == Kind::Word && !self.at("ON|TO|FROM") {
            text = format!("{text} {}", self.word()?.text);
        }
        Ok(Identifier { text, span: self.span_from(start) })
    }

    /// `TABLES IN`.
    fn kinds_in(&mut self) -> Result<ObjectKind> {
        let kind = KINDS.iter().find(|(_, plural, _)| self.eat(plural)).map(|(.., kind)| *kind);
        self.expect("IN")?;
        kind.ok_or_else(|| self.expected("a kind of object"))
    }

    /// Without a kind it is a table or a view.
    fn securable(&mut self) -> Result<Securable> {
        self.refuse("", "ACCOUNT")?;
        let kind = if self.next_is(".") { None } else { self.optional_kind() }.unwrap_or(ObjectKind::Table);
        Ok(Securable { kind, name: self.name()?, signature: self.signature(kind)? })
    }

    fn grantee(&mut self) -> Result<Grantee> {
        Ok(Grantee { kind: self.choose(GRANTEES).unwrap_or("ROLE"), name: self.name()? })
    }

    fn comment(&mut self, if_exists: bool) -> Result<Access> {
        let (target, column) = if self.eat("COLUMN") {
            let Name { form, span } = self.name()?;
            let (NameForm::Parts(mut parts), true) = (form, self.at("IS")) else {
                return Err(self.expected_words("IS"));
            };
            let text = parts.pop().filter(|_| !parts.is_empty()).ok_or_else(|| self.expected("a table"))?;
            let name = Name { form: NameForm::Parts(parts), span };
            (Securable { kind: ObjectKind::Table, name, signature: None }, Some(Identifier { text, span }))
        } else {
            (self.securable()?, None)
        };
        self.expect("IS")?;
        Ok(Access::Comment { if_exists, target, column, text: self.string()? })
    }
}
