//! ALTER DYNAMIC TABLE ... REFRESH, and the refreshes that a statement waits for.

use lagline_engine::{Code, Error, Result};
use lagline_planner::place;
use lagline_syntax::{Alter, CreateMode, ObjectKind, Property};

use super::ignoring_absence;
use crate::execution::{Command, Flow, Run, with_reader};
use crate::id::ObjectId;
use crate::objects::dynamic_table::RoundId;
use crate::output::Output;
use crate::world::World;

const LISTED_TWICE: Code = Code::without_state(2008);

#[derive(Clone)]
pub struct AwaitedRefresh {
    pub round: RoundId,
    pub tables: Vec<ObjectId>,
    /// If the table is being created: how, and what CREATE answers.
    pub creation: Option<(CreateMode, Output)>,
}

/// A refresh that a statement hands to the scheduler, and waits for.
pub enum RefreshCommand {
    /// The first of a table that is still hidden. `output` is what its CREATE answers.
    Initialize { table: ObjectId, mode: CreateMode, output: Output },
    /// Of at least one table. With COPY SESSION, on the session's warehouse.
    Manual { tables: Vec<ObjectId>, copies_session: bool },
}

pub(super) fn alter_refresh(world: &mut World, run: &mut Run, alter: &Alter, options: &[Property]) -> Result<Flow> {
    let copies_session = options.iter().any(|option| option.name.text == "COPY SESSION");
    let mut tables = Vec::new();
    for name in &alter.names {
        let found = with_reader(world, run, |reader| reader.find(ObjectKind::DynamicTable, name));
        let Some(id) = ignoring_absence(found, alter.if_exists)? else { continue };
        let label = world.objects.catalog[id].name();
        if tables.contains(&id) {
            return Err(Error::coded(LISTED_TWICE, format!("Duplicate Dynamic Table: {label}")).at(place(name.span)));
        }
        if world.objects.dynamic_table(id).config.requires_user && !copies_session {
            let message = format!("{label} has REQUIRE USER, so it needs REFRESH COPY SESSION.");
            return Err(Error::snowflake(message).at(place(name.span)));
        }
        tables.push(id);
    }
    if tables.is_empty() {
        return Output::succeeded().map(Flow::Done);
    }
    Ok(Flow::Delegate(Command::Refresh(RefreshCommand::Manual { tables, copies_session })))
}
