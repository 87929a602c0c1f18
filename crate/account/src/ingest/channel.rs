//! Snowpipe Streaming channels: rows commit in order, after a latency, together with the client's offset token.

use std::collections::VecDeque;

use lagline_engine::{Batch, Error, Result};
use lagline_syntax::ObjectKind;

use crate::Account;
use crate::agenda::Event;
use crate::api::{ChannelStatus, InputColumn};
use crate::catalog::ObjectId;
use crate::duration::DAY;
use crate::run::{Flow, Output};
use crate::table::ColumnId;

const LONGEST_IDLE: i64 = 30 * DAY;

#[derive(Clone, Default)]
pub struct Channel {
    pending: VecDeque<Append>,
    pub(super) offset_token: Option<String>,
    committed_rows: u64,
    /// Why it is invalid, until it is opened again.
    error: Option<Error>,
    last_used: i64,
}

#[derive(Clone)]
struct Append {
    sent: i64,
    due: i64,
    rows: Batch,
    /// The table's columns when the rows were checked.
    columns: Vec<ColumnId>,
    offset_token: Option<String>,
}

impl Account {
    /// Opening a channel again discards the rows that have not committed.
    pub(crate) fn open_channel(&mut self, table: &str, name: &str) -> Result<()> {
        let (table, now) = (self.find_by_text(table, ObjectKind::Table)?, self.now);
        let channels = self.ingestion.channels.entry(table).or_default();
        channels.retain(|_, channel| now - channel.last_used <= LONGEST_IDLE);
        let channel = channels.entry(name.to_uppercase()).or_default();
        channel.pending.clear();
        (channel.error, channel.last_used) = (None, now);
        self.book_channels(table);
        Ok(())
    }

    pub fn channel_status(&self, table: &str, name: &str) -> Result<ChannelStatus> {
        let channel = self.channel(self.find_by_text(table, ObjectKind::Table)?, name)?;
        Ok(ChannelStatus {
            offset_token: channel.offset_token.clone(),
            committed_rows: channel.committed_rows,
            pending_rows: channel.pending.iter().map(|append| append.rows.rows as u64).sum(),
            error: channel.error.as_ref().map(Into::into),
        })
    }

    /// Begins an append of all the rows or none, whose outcome is reported as that of a statement. It takes no time.
    pub fn start_append(
        &mut self,
        table: &str,
        name: &str,
        columns: Vec<InputColumn>,
        rows: usize,
        offset_token: Option<String>,
    ) -> Result<()> {
        let table = self.find_by_text(table, ObjectKind::Table)?;
        if let Some(error) = &self.channel(table, name)?.error {
            return Err(Error::snowflake(format!("The channel {name} is invalid. {}", error.message)).with_hint(REOPEN));
        }
        self.start_unwritten(|account, run| {
            let rows = account.read(run, |reader| {
                let (rows, account) = (reader.whole_rows(table, &columns, rows)?, reader.account);
                reader.check_rows(account.catalog[table].name(), &account.tables[&table], &rows).map(|()| rows)
            })?;
            let (now, due) = (account.now, account.now + account.assumptions.streaming_latency_ms as i64);
            let append = Append { sent: now, due, rows, columns: account.column_ids(table), offset_token };
            let channel = account.ingestion.channels.entry(table).or_default().entry(name.to_uppercase()).or_default();
            channel.pending.push_back(append);
            channel.last_used = now;
            account.book_channels(table);
            Ok(Flow::Done(Output::default()))
        })
    }

    /// Commits what is due in each of a table's channels.
    pub(crate) fn flush_channels(&mut self, table: ObjectId) {
        let Some(mut channels) = self.ingestion.channels.remove(&table) else { return };
        for channel in channels.values_mut() {
            let count = channel.pending.iter().take_while(|append| append.due <= self.now).count();
            let due: Vec<_> = channel.pending.drain(..count).collect();
            match self.commit_appends(table, &due) {
                Ok(rows) => {
                    channel.committed_rows += rows as u64;
                    channel.offset_token =
                        due.into_iter().rev().find_map(|append| append.offset_token).or(channel.offset_token.take());
                }
                Err(error) => (channel.error, channel.pending) = (Some(error), VecDeque::new()),
            }
        }
        self.ingestion.channels.insert(table, channels);
        self.book_channels(table);
    }

    fn commit_appends(&mut self, table: ObjectId, appends: &[Append]) -> Result<usize> {
        if appends.is_empty() {
            return Ok(0);
        }
        if !self.catalog.exists(table) {
            return Err(Error::snowflake("Its table was dropped before the rows committed."));
        }
        let (types, columns) = (self.tables[&table].storage.types(), self.column_ids(table));
        if appends.iter().any(|append| append.columns != columns || append.rows.types() != types) {
            return Err(Error::snowflake("Its table's columns changed before the rows committed."));
        }
        let rows = Batch::concat(types, &Vec::from_iter(appends.iter().map(|append| &append.rows)))?;
        let count = rows.rows;
        if count > 0 {
            self.check_room_for(&rows)?;
            let write = self.insertion(table, rows)?;
            self.commit_and_announce(write)?;
            self.note_delivery(table, count, [appends[0].sent, appends[appends.len() - 1].sent]);
        }
        Ok(count)
    }

    fn book_channels(&mut self, table: ObjectId) {
        let channels = self.ingestion.channels.get(&table).into_iter().flat_map(|channels| channels.values());
        match channels.filter_map(|channel| Some(channel.pending.front()?.due)).min() {
            Some(due) => self.agenda.book(Event::Channels(table), due),
            None => self.agenda.cancel(Event::Channels(table)),
        }
    }

    fn channel(&self, table: ObjectId, name: &str) -> Result<&Channel> {
        let found = self.ingestion.channels.get(&table).and_then(|channels| channels.get(&name.to_uppercase()));
        found.filter(|channel| self.now - channel.last_used <= LONGEST_IDLE).ok_or_else(|| {
            Error::snowflake(format!("The table {} has no channel {name}.", self.catalog[table].name()))
                .with_hint("Open it first. A channel goes when its table is replaced, and after 30 idle days.")
        })
    }

    fn column_ids(&self, table: ObjectId) -> Vec<ColumnId> {
        self.tables[&table].columns.iter().map(|column| column.id).collect()
    }
}

const REOPEN: &str = "Open it again, and resume after its offset token.";
