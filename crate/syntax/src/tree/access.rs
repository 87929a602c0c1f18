//! Roles, privileges and comments, which are remembered and change no row.

use super::{DataType, ObjectKind};
use crate::{Identifier, Name};

#[derive(Debug)]
pub enum Access {
    CreateRole {
        name: Name,
        replaces: bool,
        if_not_exists: bool,
        comment: Option<String>,
    },
    DropRole {
        name: Name,
        if_exists: bool,
    },
    UseRole(Name),
    Grant(Grant),
    /// `GRANT ROLE a TO ROLE b`, or its REVOKE.
    GrantRole {
        revokes: bool,
        role: Name,
        grantee: Grantee,
    },
    Comment {
        if_exists: bool,
        target: Securable,
        column: Option<Identifier>,
        text: String,
    },
    ShowGrants(GrantsOf),
    ShowRoles {
        like: Option<String>,
    },
}

/// A GRANT of privileges, or a REVOKE.
#[derive(Debug)]
pub struct Grant {
    pub revokes: bool,
    /// In upper case, with single spaces between their words.
    pub privileges: Vec<Identifier>,
    pub reach: Reach,
    pub target: Securable,
    pub grantee: Grantee,
    /// `WITH GRANT OPTION`, or `REVOKE GRANT OPTION FOR`.
    pub grant_option: bool,
}

/// Whether a grant is on its target, or on the objects of one kind inside that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Itself,
    All(ObjectKind),
    Future(ObjectKind),
}

#[derive(Debug)]
pub struct Securable {
    pub kind: ObjectKind,
    pub name: Name,
    pub signature: Option<Vec<DataType>>,
}

#[derive(Debug)]
pub struct Grantee {
    /// As SHOW GRANTS spells it, such as `DATABASE_ROLE`.
    pub kind: &'static str,
    pub name: Name,
}

#[derive(Debug)]
pub enum GrantsOf {
    On(Securable),
    FutureIn(Securable),
    To(Grantee),
    Role(Name),
}

impl Access {
    /// Its first words, for a notice.
    pub fn what(&self) -> &'static str {
        match self {
            Access::CreateRole { .. } => "CREATE ROLE",
            Access::DropRole { .. } => "DROP ROLE",
            Access::UseRole(_) => "USE ROLE",
            Access::Grant(Grant { revokes: true, .. }) | Access::GrantRole { revokes: true, .. } => "REVOKE",
            Access::Grant(_) | Access::GrantRole { .. } => "GRANT",
            Access::Comment { .. } => "COMMENT ON",
            Access::ShowGrants(_) | Access::ShowRoles { .. } => "SHOW",
        }
    }
}
