//! SHOW GRANTS and SHOW ROLES.

use lagline_engine::Result;
use lagline_syntax::ObjectKind;

use crate::catalog::{Catalog, Grantee, Privilege};
use crate::id::ObjectId;
use crate::objects::access::{Role, Roles};
use crate::output::{Listing, Output};
use crate::session::ROLE;

/// A privilege, and the kind and name of what it is on.
type Row = (Privilege, &'static str, String);

/// Until its ownership is granted away, an object belongs to the role that made it.
fn rows_of(catalog: &Catalog, id: ObjectId) -> impl Iterator<Item = Row> {
    let object = &catalog[id];
    let granted = object.privileges.iter().filter(|it| it.on_future.is_none());
    let first_owner = granted.clone().all(|it| it.name != "OWNERSHIP").then(|| Privilege {
        name: "OWNERSHIP".into(),
        grantee: Grantee::role(object.creator.as_deref().unwrap_or(ROLE)),
        on_future: None,
        grant_option: true,
        granted_on: object.created_on,
    });
    first_owner.into_iter().chain(granted.cloned()).map(move |it| (it, object.kind.keywords(), catalog.full_name(id)))
}

fn listing(rows: impl IntoIterator<Item = Row>, [on, to]: [&str; 2]) -> Listing<Row> {
    Listing::of(rows)
        .time("created_on", |(it, ..)| it.granted_on)
        .text("privilege", |(it, ..)| it.name.clone())
        .text(on, |(_, kind, _)| kind.replace(' ', "_"))
        .text("name", |(.., name)| name.clone())
        .text(to, |(it, ..)| it.grantee.kind)
        .text("grantee_name", |(it, ..)| it.grantee.name.clone())
        .text("grant_option", |(it, ..)| it.grant_option.to_string())
}

fn grants(rows: impl IntoIterator<Item = Row>) -> Result<Output> {
    listing(rows, ["granted_on", "granted_to"]).text("granted_by", |_| ROLE).finish()
}

pub fn grants_on(catalog: &Catalog, id: ObjectId) -> Result<Output> {
    grants(rows_of(catalog, id))
}

pub fn grants_to(catalog: &Catalog, roles: &Roles, grantee: &Grantee, start: i64) -> Result<Output> {
    let on_objects = catalog.existing().flat_map(|(id, _)| rows_of(catalog, id));
    let on_roles = roles.iter().filter(|(_, role)| role.holders.contains(grantee)).map(|(name, role)| {
        let (grantee, granted_on) = (grantee.clone(), role.created_on.unwrap_or(start));
        (
            Privilege { name: "USAGE".into(), grantee, on_future: None, grant_option: false, granted_on },
            "ROLE",
            name.clone(),
        )
    });
    grants(on_objects.filter(|(it, ..)| it.grantee == *grantee).chain(on_roles))
}

pub fn future_grants(catalog: &Catalog, id: ObjectId) -> Result<Output> {
    let row = |it: &Privilege| {
        let kind = ObjectKind::keywords(it.on_future?);
        Some((it.clone(), kind, format!("{}.<{}>", catalog.full_name(id), kind.replace(' ', "_"))))
    };
    listing(catalog[id].privileges.iter().filter_map(row), ["grant_on", "grant_to"]).finish()
}

pub fn grants_of(name: &str, role: &Role, start: i64) -> Result<Output> {
    Listing::of(&role.holders)
        .time("created_on", |_| role.created_on.unwrap_or(start))
        .text("role", |_| name)
        .text("granted_to", |holder| holder.kind)
        .text("grantee_name", |holder| holder.name.clone())
        .text("granted_by", |_| ROLE)
        .finish()
}

pub fn roles(roles: &Roles, is_wanted: impl Fn(&str) -> bool, current: &str, start: i64) -> Result<Output> {
    let held_by = |role: &Role, kind: &str| role.holders.iter().filter(|holder| holder.kind == kind).count();
    let holds = |name: &str| roles.iter().filter(|(_, it)| it.holders.contains(&Grantee::role(name))).count();
    Listing::of(roles.iter().filter(|(name, _)| is_wanted(name)))
        .time("created_on", |(_, role)| role.created_on.unwrap_or(start))
        .text("name", |(name, _)| name.as_str())
        .text("is_default", |_| "N")
        .text("is_current", |(name, _)| if *name == current { "Y" } else { "N" })
        .text("is_inherited", |_| "N")
        .number("assigned_to_users", |(_, role)| held_by(role, "USER"))
        .number("granted_to_roles", |(_, role)| held_by(role, "ROLE"))
        .number("granted_roles", |(name, _)| holds(name))
        .text("owner", |(_, role)| role.created_on.map_or("", |_| ROLE))
        .text("comment", |(_, role)| role.comment.clone().unwrap_or_default())
        .finish()
}
