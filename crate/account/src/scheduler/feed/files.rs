//! A feed that delivers to a stage. Each batch is a file, which a pipe or a COPY then loads.

use std::rc::Rc;

use lagline_engine::{Result, Value, json};

use super::Feed;
use super::draft::Draft;
use crate::id::ObjectId;
use crate::objects::stage::{Body, FedRows, File, Location};
use crate::query::Reader;
use crate::staging::stage_file;
use crate::world::World;

impl Feed {
    /// Where its files go, if it makes files.
    pub(super) fn location(&self, world: &World) -> Result<Option<Location>> {
        let find = |text: &String| Reader::new(world, &self.session).location_named(&self.session.namespace, text);
        self.settings.stage.as_ref().map(find).transpose()
    }

    pub(super) fn stage(&self, world: &World) -> Option<ObjectId> {
        Some(self.location(world).ok()??.stage)
    }
}

/// Its text is JSON, whatever the stage's format: a load takes the rows themselves.
pub(super) fn deliver_file(
    world: &mut World,
    feed: &Feed,
    at: &Location,
    draft: Draft,
    happened: [i64; 2],
    weight: Option<f64>,
) -> Result<()> {
    let (fields, rows) = (world.objects.table(draft.table).fields(), draft.inserted);
    let line = |row| {
        let members = fields.iter().map(|field| field.name.as_str()).zip(rows.row(row));
        let document = match Vec::from_iter(members.filter(|(_, value)| !value.is_null())).as_slice() {
            [(_, only @ Value::Object(_))] => only.clone(),
            members => Value::object(members.iter().cloned()),
        };
        json::to_text(&document, &feed.session.settings) + "\n"
    };
    let text: String = (0..rows.rows).map(line).collect();
    // The count of changes tells apart the files of one instant.
    let (name, now) = (world.objects.catalog[draft.table].name().to_lowercase(), world.clock.now());
    let path = at.path_of(&format!("{name}_{now}_{:010}.json", feed.health.delivered));
    let body = Body::Fed(Rc::new(FedRows { table: feed.name(), fields, rows, happened, weight }));
    stage_file(world, at.stage, path, File::new(text.into(), body, now))
}
