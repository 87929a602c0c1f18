//! Creating, redefining and cloning dynamic tables, and choosing their refresh mode.

use std::rc::Rc;

use lagline_engine::{Error, Result, Span};
use lagline_planner::{Namespace, place};
use lagline_storage::Version;
use lagline_syntax::{self as syntax, Create};

use super::{Basis, Compiled, Config, Definition, DynamicTable, FullReason, Suspension, SuspensionCause, TargetLag};
use crate::Account;
use crate::api::{NoticeKind, RefreshMode};
use crate::catalog::{Object, ObjectId, Properties, span_of_option};
use crate::ddl::created;
use crate::run::{Flow, Output, Run, Session};

/// A definition that has passed every check.
struct Checked {
    definition: Definition,
    compiled: Compiled,
    mode: RefreshMode,
    full_reason: Option<FullReason>,
}

impl Account {
    /// The table stays hidden until its first refresh has succeeded, so that a failure leaves any old one in place.
    pub(crate) fn create_dynamic_table(&mut self, run: &mut Run, create: &Create, object: Object) -> Result<Flow> {
        let config = Config::read(&object.properties)?;
        let namespace = self.catalog.namespace_of(object.place.parent);
        let checked =
            self.check_definition(run, create, &object.properties, namespace, self.catalog.at(&object.place))?;
        let Checked { definition, compiled, mode, full_reason } = checked;
        let stored = self.define_table(run, compiled.fields.clone(), &definition.columns, &[])?;
        self.bind_frozen_region(&stored, &object.properties, &compiled.session)
            .map_err(|error| error.at(span_of_option(&create.options, &["FROZEN WHERE"])))?;
        self.mention_warehouses(run, &object.properties, &create.options)?;

        let mut status = created(&object);
        if let Some(reason) = &full_reason {
            status += &format!(" FULL refresh mode was selected because: {}", reason.sentence);
        }
        let deferred = object.properties.text("INITIALIZE") == Some("ON_SCHEDULE");
        if deferred && config.lag == TargetLag::Downstream {
            let message = "This table stays empty until a consumer with a target lag, or a manual refresh, fills it.";
            run.note(NoticeKind::Refresh, message.into(), place(create.name.span), None);
        }
        let id = self.catalog.add_hidden(object);
        self.tables.insert(id, stored);
        self.dynamic_tables
            .insert(id, DynamicTable::new(Rc::new(definition), Rc::new(compiled), config, mode, full_reason));
        self.start_tracking_sources(id);
        let output = Output::status(status)?;
        if !deferred {
            return Ok(self.initialize(run, id, create.mode, output));
        }
        self.catalog.publish(id, self.now);
        self.defined(run, id, "CREATE", output)
    }

    /// CREATE OR ALTER starts no refresh. New columns read NULL until the next one.
    pub(crate) fn redefine_dynamic_table(
        &mut self,
        run: &mut Run,
        id: ObjectId,
        create: &Create,
        properties: Properties,
    ) -> Result<()> {
        let checked = self.check_definition(run, create, &properties, self.catalog.namespace_of(id), Some(id))?;
        let Checked { definition, compiled, mode, full_reason } = checked;
        let compiled = compiled.fitted_to(&self.tables[&id]);
        let mut reshaped = self.tables[&id].clone();
        if !reshaped.reshape(&compiled.fields)? {
            return Err(Error::snowflake("CREATE OR ALTER can only add columns at the end of a dynamic table."));
        }
        let stored = self.tables.insert(id, reshaped);
        if let Err(error) = self.set_properties(run, id, properties, &create.options) {
            self.tables.extend(stored.map(|stored| (id, stored)));
            return Err(error);
        }
        let table = &self.dynamic_tables[&id];
        let is_same_query = syntax::same_tokens(table.definition.query.text(), definition.query.text());
        let invalid = if !is_same_query || table.compiled.fields != compiled.fields {
            Some("The table's query was changed.")
        } else {
            ((table.mode == RefreshMode::Full) != (mode == RefreshMode::Full))
                .then_some("The refresh mode was changed.")
        };
        if invalid.is_some() {
            self.cancel_jobs(id);
            let table = self.dynamic_mut(id);
            (table.definition, table.compiled, table.invalid) = (Rc::new(definition), Rc::new(compiled), invalid);
        }
        let table = self.dynamic_mut(id);
        (table.mode, table.full_reason) = (mode, full_reason);
        self.start_tracking_sources(id);
        Ok(())
    }

    /// A clone starts suspended, and rebuilds itself at its first refresh.
    pub(crate) fn clone_dynamic_table(&mut self, source: ObjectId, id: ObjectId, version: Option<Version>) {
        let original = &self.dynamic_tables[&source];
        let DynamicTable { definition, compiled, config, mode, full_reason, basis, history, .. } = original;
        let config = Config::read(&self.catalog[id].properties).unwrap_or_else(|_| config.clone());
        let data_timestamp = version.map_or(original.data_timestamp(), |version| history.data_timestamp_of(version));
        let clone = DynamicTable {
            basis: basis.clone().zip(data_timestamp).map(|(basis, data_timestamp)| Basis { data_timestamp, ..basis }),
            invalid: Some("The table was cloned."),
            id_offset: original.id_offset,
            suspension: Some(Suspension { cause: SuspensionCause::Cloned, since: self.now, table: id }),
            is_clone: true,
            ..DynamicTable::new(definition.clone(), compiled.clone(), config, *mode, full_reason.clone())
        };
        self.dynamic_tables.insert(id, clone);
    }

    /// In a cloned schema, a dynamic table reads the clones of its sources. `copies` pairs each original with its clone.
    pub(crate) fn bind_cloned_dynamic_tables(&mut self, copies: &[(ObjectId, ObjectId)]) {
        for &(_, id) in copies {
            if self.dynamic_tables.contains_key(&id) && self.current_plan(id).is_ok() {
                self.start_tracking_sources(id);
            }
        }
    }

    /// `replaced` is the table that stands under the name now.
    fn check_definition(
        &mut self,
        run: &mut Run,
        create: &Create,
        properties: &Properties,
        namespace: Namespace,
        replaced: Option<ObjectId>,
    ) -> Result<Checked> {
        let syntax::Definition::Query { columns, constraints, query } = &create.definition else {
            return Err(Error::snowflake("A dynamic table needs AS and a query."));
        };
        if let Some(constraint) = columns.iter().flat_map(|column| &column.constraints).chain(constraints).next() {
            let message = "A dynamic table's constraints are added afterwards, with ALTER TABLE.";
            return Err(Error::snowflake(message).at(place(constraint.span)));
        }
        let definition = Definition {
            query: query.clone(),
            columns: columns.clone(),
            settings: run.session.settings.clone(),
            newest_object: self.catalog.newest(),
        };
        let mut session = Session::new(namespace, definition.settings.clone());
        (session.owner, session.variables) = (run.id, run.session.variables.clone());
        let compiled = self.compile_in(&definition, session)?;

        let upstream = self.dynamic_sources(&compiled);
        if replaced.is_some_and(|it| self.reach(&upstream, |table| &table.schedule.upstream).contains(&it)) {
            return Err(Error::snowflake("A dynamic table cannot depend on itself.").at(place(query.span())));
        }
        let consumers = replaced.map(|id| self.dynamic_tables[&id].schedule.consumers.clone()).unwrap_or_default();
        self.check_lag(Config::read(properties)?.lag, &upstream, &consumers, &create.options)?;

        let requested = properties.text("REFRESH_MODE").unwrap_or("AUTO");
        let at_mode = |error: Error| error.at(span_of_option(&create.options, &["REFRESH_MODE"]));
        let (mode, reason) = match requested {
            "CUSTOM_INCREMENTAL" => return Err(at_mode(Error::unsupported("CUSTOM_INCREMENTAL"))),
            "FULL" => (RefreshMode::Full, None),
            "AUTO" => match self.reason_for_full(&compiled) {
                None if self.assumptions.auto_picks_adaptive > 0.0 => (RefreshMode::Adaptive, None),
                None => (RefreshMode::Incremental, None),
                reason => (RefreshMode::Full, reason),
            },
            _ => {
                self.check_incremental(&compiled).map_err(at_mode)?;
                (if requested == "ADAPTIVE" { RefreshMode::Adaptive } else { RefreshMode::Incremental }, None)
            }
        };
        if let Some(reason) = &reason {
            run.note(
                NoticeKind::Refresh,
                format!("AUTO chose FULL refresh. {}", reason.explained()),
                reason.span,
                None,
            );
        }
        run.access(|accessed| accessed.base.extend(compiled.sources.iter().map(|source| source.id)));
        Ok(Checked { definition, compiled, mode, full_reason: reason })
    }

    fn reason_for_full(&self, compiled: &Compiled) -> Option<FullReason> {
        let reason = |sentence: &str, span, approximate| FullReason {
            sentence: sentence.into(),
            approximate,
            span,
            input: None,
        };
        let full_input =
            self.dynamic_sources(compiled).into_iter().find(|id| self.dynamic_tables[id].mode == RefreshMode::Full);
        (compiled.traits.not_incremental.as_ref().map(|it| reason(&it.reason.sentence, it.reason.span, false)))
            .or_else(|| {
                full_input.map(|id| FullReason {
                    input: Some(id),
                    ..reason(&self.full_input_sentence(id), Span::default(), false)
                })
            })
            .or_else(|| compiled.traits.complex.as_ref().map(|it| reason(&it.sentence, it.span, true)))
    }

    /// An incremental table may read a full one only if that one's rows can be told apart across refreshes.
    pub(super) fn check_incremental(&self, compiled: &Compiled) -> Result<()> {
        if let Some(obstacle) = &compiled.traits.not_incremental {
            return Err(obstacle.refusal.clone());
        }
        let opaque = self.dynamic_sources(compiled).into_iter().find(|id| {
            let input = &self.dynamic_tables[id];
            input.mode == RefreshMode::Full
                && input.compiled.traits.unique_key.is_none()
                && !self.tables[id].primary_key().is_some_and(|key| key.rely)
                && self.catalog[*id].properties.get("FROZEN WHERE").is_none()
        });
        opaque.map_or(Ok(()), |id| Err(Error::snowflake(self.full_input_sentence(id))))
    }

    fn full_input_sentence(&self, input: ObjectId) -> String {
        format!(
            "Change tracking is not supported on dynamic tables with 'FULL' REFRESH_MODE, such as {}.",
            self.catalog[input].name()
        )
    }

    pub(super) fn dynamic_sources(&self, compiled: &Compiled) -> Vec<ObjectId> {
        compiled.sources.iter().map(|source| source.id).filter(|id| self.dynamic_tables.contains_key(id)).collect()
    }

    pub(super) fn start_tracking_sources(&mut self, id: ObjectId) {
        let table = &self.dynamic_tables[&id];
        if table.mode != RefreshMode::Full {
            table.compiled.clone().sources.iter().for_each(|source| self.start_tracking(source.id));
        }
    }
}

impl FullReason {
    pub fn explained(&self) -> String {
        let caveat = " Snowflake does not publish this rule, so this is an approximation; REFRESH_MODE = INCREMENTAL is accepted.";
        format!("{}{}", self.sentence, if self.approximate { caveat } else { "" })
    }
}

impl DynamicTable {
    fn new(
        definition: Rc<Definition>,
        compiled: Rc<Compiled>,
        config: Config,
        mode: RefreshMode,
        full_reason: Option<FullReason>,
    ) -> DynamicTable {
        DynamicTable {
            definition,
            config,
            mode,
            full_reason,
            compiled,
            compiled_at: 0,
            basis: None,
            invalid: None,
            id_offset: 0,
            operators: Default::default(),
            schedule: Default::default(),
            suspension: None,
            failures: 0,
            observed_delay: 0,
            jobs: Default::default(),
            history: Default::default(),
            revisions: Default::default(),
            is_clone: false,
        }
    }
}
