//! Which objects exist, under which names. An object hangs on its parent's id, so it moves and goes with its schema.

mod lookup;
mod properties;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;
use std::rc::Rc;

use lagline_engine::Span;
use lagline_planner::Namespace;
use lagline_syntax::{Modifiers, ObjectKind, Source};

pub use lookup::{does_not_exist, quote, spell_path, title};
pub use properties::{Properties, Rule, Shape, literal, span_of_option};

use crate::run::RunId;

/// Counts up, so ids are in order of creation. A replaced object gets a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObjectId(u32);

impl ObjectId {
    /// The parent of databases and warehouses.
    pub const ACCOUNT: ObjectId = ObjectId(0);

    pub fn number(self) -> u32 {
        self.0
    }
}

/// Where an object stands. No two that exist share a place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub parent: ObjectId,
    /// A temporary object hides a permanent one of the same name, from the session that made it alone.
    owner: Option<RunId>,
    family: Family,
    pub name: String,
    /// The argument types of a procedure or function, such as `NUMBER, VARCHAR`. Empty for other kinds.
    pub signature: String,
}

/// Kinds of one family compete for names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Family {
    Relation,

    Other(ObjectKind),
}

impl Place {
    pub fn new(parent: ObjectId, kind: ObjectKind, name: &str) -> Place {
        use ObjectKind::*;
        let family = match kind {
            Table | ExternalTable | View | MaterializedView | DynamicTable | Stream => Family::Relation,
            _ => Family::Other(kind),
        };
        Place { parent, owner: None, family, name: name.into(), signature: String::new() }
    }

    /// Only what stands in a schema, and runs in no session of its own, can belong to one.
    pub fn temporary(self, owner: RunId) -> Place {
        use ObjectKind::*;
        let is_shared = matches!(self.family, Family::Other(Database | Schema | Warehouse | Task));
        Place { owner: (!is_shared).then_some(owner), ..self }
    }

    /// As whom the names are read that the object here refers to.
    pub fn viewer(&self) -> RunId {
        self.owner.unwrap_or(RunId::NOBODY)
    }

    pub fn is_visible_to(&self, viewer: RunId) -> bool {
        self.owner.is_none_or(|owner| owner == viewer)
    }
}

#[derive(Clone, Debug)]
pub struct Object {
    pub kind: ObjectKind,
    pub place: Place,
    pub modifiers: Modifiers,
    pub properties: Properties,
    pub created_on: i64,
    /// The time of the last DDL statement about it.
    pub altered_on: i64,
    pub dropped_on: Option<i64>,
    /// It was made on first mention, so a later CREATE adopts it instead of failing.
    pub implicit: bool,
    /// The CREATE statement that defined it, and where its name stands there.
    pub defined_in: Option<(Rc<Source>, Span)>,
}

impl Object {
    pub fn new(kind: ObjectKind, place: Place, created_on: i64) -> Object {
        let (modifiers, properties) = Default::default();
        Object {
            kind,
            place,
            modifiers,
            properties,
            created_on,
            altered_on: created_on,
            dropped_on: None,
            implicit: false,
            defined_in: None,
        }
    }

    pub fn name(&self) -> &str {
        &self.place.name
    }

    pub fn is_relation(&self) -> bool {
        !matches!(self.place.family, Family::Other(_))
    }
}

#[derive(Clone, Default)]
pub struct Catalog {
    objects: BTreeMap<ObjectId, Object>,
    places: BTreeMap<Place, ObjectId>,
    last_id: u32,
    /// Changes with every DDL statement, so that a stored plan can tell that it needs checking.
    pub epoch: u64,
    /// Those spelled since the last change, since each commit asks for several.
    full_names: RefCell<BTreeMap<ObjectId, String>>,
}

impl Index<ObjectId> for Catalog {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        &self.objects[&id]
    }
}

impl Catalog {
    pub fn new_id(&mut self) -> ObjectId {
        self.last_id += 1;
        ObjectId(self.last_id)
    }

    pub fn newest(&self) -> ObjectId {
        ObjectId(self.last_id)
    }

    /// Adds an object that nothing can name until [`Catalog::publish`].
    pub fn add_hidden(&mut self, object: Object) -> ObjectId {
        let id = self.new_id();
        self.objects.insert(id, object);
        self.full_names.take();
        id
    }

    /// Puts an object at its place, dropping whatever stood there.
    pub fn publish(&mut self, id: ObjectId, now: i64) {
        let object = self.edit(id);
        object.dropped_on = None;
        let place = object.place.clone();
        if let Some(replaced) = self.places.insert(place, id).filter(|&replaced| replaced != id) {
            self.edit(replaced).dropped_on = Some(now);
        }
    }

    pub fn add(&mut self, object: Object) -> ObjectId {
        let now = object.created_on;
        let id = self.add_hidden(object);
        self.publish(id, now);
        id
    }

    pub fn edit(&mut self, id: ObjectId) -> &mut Object {
        self.epoch += 1;
        self.full_names.take();
        self.objects.get_mut(&id).expect("an id outlived its object")
    }

    pub fn drop(&mut self, id: ObjectId, now: i64) {
        self.vacate(id);
        self.edit(id).dropped_on = Some(now);
    }

    pub fn forget(&mut self, id: ObjectId) {
        self.vacate(id);
        self.objects.remove(&id);
        self.full_names.take();
    }

    /// Moves objects all at once, so that two can swap. Each place must be free by then.
    pub fn relocate(&mut self, moves: &[(ObjectId, Place)]) {
        moves.iter().for_each(|&(id, _)| self.vacate(id));
        for (id, place) in moves {
            self.edit(*id).place = place.clone();
            self.places.insert(place.clone(), *id);
        }
    }

    fn vacate(&mut self, id: ObjectId) {
        let place = self.edit(id).place.clone();
        if self.at(&place) == Some(id) {
            self.places.remove(&place);
        }
    }

    pub fn get(&self, id: ObjectId) -> Option<&Object> {
        self.objects.get(&id)
    }

    pub fn at(&self, place: &Place) -> Option<ObjectId> {
        self.places.get(place).copied()
    }

    /// What a session finds at a place: its own temporary object, or else the permanent one.
    pub fn seen_at(&self, viewer: RunId, place: &Place) -> Option<ObjectId> {
        self.at(&place.clone().temporary(viewer)).or_else(|| self.at(place))
    }

    /// Whether a temporary object of the session hides this one from it.
    pub fn is_shadowed(&self, viewer: RunId, id: ObjectId) -> bool {
        self.seen_at(viewer, &self[id].place).is_some_and(|seen| seen != id)
    }

    /// The procedures or functions that a session finds under a place's name, whatever their signatures.
    pub fn overloads(&self, viewer: RunId, first: &Place) -> impl Iterator<Item = ObjectId> {
        let namesakes = |first: Place| {
            let from_first = self.places.range(&first..);
            let is_namesake = move |place: &Place| {
                (place.parent, place.owner, place.family, &place.name)
                    == (first.parent, first.owner, first.family, &first.name)
            };
            from_first.take_while(move |(place, _)| is_namesake(place)).map(|(_, &id)| id)
        };
        let permanent = namesakes(first.clone()).filter(move |&id| !self.is_shadowed(viewer, id));
        permanent.chain(namesakes(first.clone().temporary(viewer)))
    }

    /// Whether it, its schema and its database can all be named.
    pub fn exists(&self, id: ObjectId) -> bool {
        id == ObjectId::ACCOUNT
            || self.get(id).is_some_and(|object| self.at(&object.place) == Some(id) && self.exists(object.place.parent))
    }

    /// Dropped and hidden objects too, in order of creation.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = (ObjectId, &Object)> {
        self.objects.iter().map(|(&id, object)| (id, object))
    }

    /// In order of creation.
    pub fn existing(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        self.all().filter(|&(id, _)| self.exists(id))
    }

    pub fn of_kind(&self, kind: ObjectKind) -> impl Iterator<Item = ObjectId> {
        self.all().filter(move |&(id, object)| object.kind == kind && self.exists(id)).map(|(id, _)| id)
    }

    /// The object, then its schema, then its database.
    pub fn ancestry(&self, id: ObjectId) -> impl Iterator<Item = (ObjectId, &Object)> {
        let entry = |id| Some((id, self.get(id)?));
        std::iter::successors(entry(id), move |(_, object)| entry(object.place.parent))
    }

    /// The parts of its full name.
    pub fn path(&self, id: ObjectId) -> Vec<String> {
        let mut path: Vec<_> = self.ancestry(id).map(|(_, object)| object.name().into()).collect();
        path.reverse();
        path
    }

    /// As it can stand in SQL.
    pub fn full_name(&self, id: ObjectId) -> String {
        self.full_names.borrow_mut().entry(id).or_insert_with(|| spell_path(&self.path(id))).clone()
    }

    /// Where the names in its definition are looked up.
    pub fn namespace_of(&self, id: ObjectId) -> Namespace {
        let mut path = self.path(id).into_iter();
        Namespace { database: path.next(), schema: path.next() }
    }

    /// A property that an object inherits from its schema and database.
    pub fn inherited_integer(&self, id: ObjectId, property: &str) -> Option<i64> {
        self.ancestry(id).find_map(|(_, object)| object.properties.integer(property))
    }
}

/// All that following `next` leads to, with the starting points.
pub fn reach<Next: IntoIterator<Item = ObjectId>>(
    from: impl IntoIterator<Item = ObjectId>,
    mut next: impl FnMut(ObjectId) -> Next,
) -> BTreeSet<ObjectId> {
    let (mut found, mut unvisited) = (BTreeSet::new(), Vec::from_iter(from));
    while let Some(id) = unvisited.pop() {
        if found.insert(id) {
            unvisited.extend(next(id));
        }
    }
    found
}
