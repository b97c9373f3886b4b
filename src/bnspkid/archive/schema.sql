CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL); -- values are JSON

-- What was given, and what users said -------------------------------------------------------------

CREATE TABLE recordings ( -- a sound, whatever its file is called. It outlives a dropped show.
    id INTEGER PRIMARY KEY,
    token TEXT NOT NULL, -- by which a saved result is known to be of this recording
    digest TEXT NOT NULL, -- of the file as it last was
    fingerprint BLOB -- of the sound
);

CREATE TABLE corrections ( -- in the order in which they were taken; none is ever deleted
    number INTEGER PRIMARY KEY,
    recording INTEGER NOT NULL REFERENCES recordings,
    id TEXT NOT NULL,
    correction TEXT NOT NULL, -- JSON, as in a result
    conflict TEXT, -- why it was not applied
    erases INTEGER NOT NULL DEFAULT 0, -- the speaker was removed, and their voice is never stored
    UNIQUE (recording, id)
);

CREATE TABLE removed (
    name_digest TEXT PRIMARY KEY,
    whole INTEGER NOT NULL -- else it is a first name or a surname
);

CREATE TABLE shows (
    name TEXT PRIMARY KEY,
    recording INTEGER NOT NULL UNIQUE REFERENCES recordings,
    audio TEXT, -- NULL once another recording has taken the file's place
    audio_state TEXT, -- size and time: while they hold, the file is not opened again
    duration REAL NOT NULL,
    date TEXT, -- YYYY-MM-DD
    fields TEXT NOT NULL DEFAULT '{}', -- JSON: the two below, the first over the second
    described TEXT NOT NULL DEFAULT '{}', -- by the table of metadata
    tagged TEXT NOT NULL DEFAULT '{}', -- by the file's tags and name
    transcript TEXT, -- the transcript's file: a digest of its place, then its size and time
    settings TEXT, -- the pipeline's key with no show given
    stamp TEXT, -- a digest of that key and of the places, sizes and times of the show's other files
    key TEXT, -- the pipeline's key for the contents of those files
    stages TEXT NOT NULL DEFAULT '{}', -- JSON: the key of each stage whose work the analysis holds
    spare INTEGER, -- the first of the numbers kept for speakers whom corrections set apart
    spares INTEGER NOT NULL DEFAULT 0,
    published INTEGER NOT NULL DEFAULT 0 -- its files, and its rows for questions, are up to date
);
CREATE INDEX shows_unpublished ON shows (name) WHERE NOT published;

CREATE TABLE people ( -- the name list, with a row for each name and each alias
    label_key TEXT PRIMARY KEY,
    names TEXT NOT NULL, -- JSON: the name, then the aliases
    fields TEXT NOT NULL -- JSON
);

-- Each show on its own, and the links between shows -----------------------------------------------

CREATE TABLE analyses ( -- a result's layers as JSON, decided on its own, with no corrections
    show TEXT PRIMARY KEY REFERENCES shows ON UPDATE CASCADE ON DELETE CASCADE,
    result TEXT NOT NULL
);

CREATE TABLE voices (
    show TEXT NOT NULL REFERENCES shows ON UPDATE CASCADE ON DELETE CASCADE,
    speaker TEXT NOT NULL, -- the id in the analysis
    person INTEGER, -- the N of speaker#N, shared by one voice in all shows
    linked INTEGER NOT NULL DEFAULT 0, -- else `person` is only the number that it had before
    guess TEXT, -- the name that the show gives alone, before any correction
    claim TEXT, -- the show's vote on this voice, as JSON evidence
    given TEXT, -- a user's name for them; empty to stay unnamed
    apart INTEGER NOT NULL DEFAULT 0, -- a user said that they are not the voice of other shows
    lesson TEXT, -- what other shows say of this voice, as JSON
    shown TEXT, -- their `speaker` in the table of speakers
    slope REAL,
    "offset" REAL,
    vector BLOB, -- little-endian float32
    PRIMARY KEY (show, speaker)
);
CREATE INDEX voices_by_person ON voices (person);
CREATE INDEX voices_unlinked ON voices (show) WHERE NOT linked;

CREATE TABLE centroids (person INTEGER PRIMARY KEY, slope REAL, "offset" REAL, vector BLOB);

CREATE TABLE unsettled (person INTEGER PRIMARY KEY); -- voices that lost or renamed a show
CREATE TRIGGER voice_deleted AFTER DELETE ON voices WHEN old.person IS NOT NULL BEGIN
    INSERT INTO unsettled VALUES (old.person) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER voice_moved AFTER UPDATE OF show ON voices WHEN old.person IS NOT NULL BEGIN
    INSERT INTO unsettled VALUES (old.person) ON CONFLICT DO NOTHING;
END;

CREATE TABLE abandoned (name TEXT PRIMARY KEY); -- former shows whose files are still to be deleted

-- The answers: each show as it is published -------------------------------------------------------

CREATE TABLE speakers (
    show TEXT NOT NULL REFERENCES shows ON UPDATE CASCADE ON DELETE CASCADE,
    speaker TEXT NOT NULL,
    label TEXT NOT NULL, -- the name, or speaker#N
    label_key TEXT NOT NULL,
    seconds REAL NOT NULL,
    start REAL NOT NULL, -- of the first turn
    confidence REAL, -- NULL for an unnamed speaker
    heard INTEGER NOT NULL, -- nothing attests the name's spelling
    fields TEXT NOT NULL, -- JSON
    PRIMARY KEY (show, speaker)
) WITHOUT ROWID;
CREATE INDEX speakers_by_label ON speakers (label_key);

CREATE TABLE turns (
    show TEXT NOT NULL REFERENCES shows ON UPDATE CASCADE ON DELETE CASCADE,
    speaker TEXT NOT NULL,
    start REAL NOT NULL,
    "end" REAL NOT NULL
);
CREATE INDEX turns_by_speaker ON turns (show, speaker);

-- A row for each run of one speaker's words. The rowid holds the date and the recording's id.
CREATE VIRTUAL TABLE passages USING fts5(
    text, who, label UNINDEXED, times UNINDEXED, tokenize = 'unicode61 remove_diacritics 2'
);

PRAGMA user_version = 2;
