//! The objects that SQL can name, for completion.

use lagline_account::Account;
use lagline_account::api::CatalogEntry;
use lagline_account::id::SessionId;
use lagline_account::query::fields_of;

/// The objects that stand in schemas.
pub fn catalog(account: &Account) -> Vec<CatalogEntry> {
    let world = account.world();
    let entries = world
        .objects
        .catalog
        .existing()
        .filter(|&(id, object)| {
            object.place.is_visible_to(SessionId::DEFAULT) && !world.objects.catalog.is_shadowed(SessionId::DEFAULT, id)
        })
        .filter_map(|(id, object)| {
            let [database, schema, label] = world.objects.catalog.path(id).into_parts().try_into().ok()?;
            Some(CatalogEntry {
                database,
                schema,
                label,
                kind: object.kind.keywords().into(),
                columns: fields_of(world, id).unwrap_or_default().iter().map(Into::into).collect(),
            })
        });
    entries.collect()
}
