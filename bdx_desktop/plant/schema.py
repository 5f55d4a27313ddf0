"""The plant file's format, as the steps that build it. docs/plant-file.md explains the columns.

Released steps never change: a new format is a new step at the end, and its number is the format version.
"""

APPLICATION_ID = int.from_bytes(b"BDXP")

_VERSION_1 = (
    "CREATE TABLE properties (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE deletions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        deleted_at TEXT NOT NULL,
        description TEXT NOT NULL
    )""",
    """CREATE TABLE machines (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        area TEXT NOT NULL,
        name TEXT NOT NULL,
        settings TEXT NOT NULL,
        round_days REAL NOT NULL,
        life_model TEXT NOT NULL,
        diagnosis_model TEXT NOT NULL,
        note TEXT NOT NULL,
        deletion_id INTEGER REFERENCES deletions ON DELETE CASCADE
    )""",
    """CREATE TABLE points (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        machine_id INTEGER NOT NULL REFERENCES machines ON DELETE CASCADE,
        name TEXT NOT NULL,
        direction TEXT NOT NULL,
        channel TEXT NOT NULL,
        settings TEXT NOT NULL,
        sensitivity_unit TEXT NOT NULL,
        alert_ratio REAL NOT NULL,
        danger_ratio REAL NOT NULL,
        revision INTEGER NOT NULL DEFAULT 0,
        deletion_id INTEGER REFERENCES deletions ON DELETE CASCADE
    )""",
    "CREATE INDEX points_by_machine ON points (machine_id)",
    """CREATE TABLE measurements (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        point_id INTEGER NOT NULL REFERENCES points ON DELETE CASCADE,
        taken_at TEXT NOT NULL,
        dated INTEGER NOT NULL,
        settings TEXT NOT NULL,
        load_percent REAL,
        note TEXT NOT NULL,
        file_name TEXT NOT NULL,
        file_format TEXT NOT NULL,
        file_sha256 TEXT NOT NULL,
        file_notes TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        simulated INTEGER NOT NULL,
        imported_at TEXT NOT NULL,
        stale INTEGER NOT NULL DEFAULT 0,
        deletion_id INTEGER REFERENCES deletions ON DELETE CASCADE,
        UNIQUE (fingerprint, point_id)
    )""",
    "CREATE INDEX measurements_by_time ON measurements (point_id, taken_at)",
    "CREATE INDEX measurements_by_file ON measurements (file_sha256)",
    "CREATE INDEX measurements_stale ON measurements (point_id) WHERE stale",
    "CREATE INDEX measurements_deleted ON measurements (deletion_id) WHERE deletion_id IS NOT NULL",
    """CREATE TABLE channels (
        measurement_id INTEGER NOT NULL REFERENCES measurements ON DELETE CASCADE,
        number INTEGER NOT NULL,
        name TEXT NOT NULL,
        position TEXT NOT NULL,
        settings TEXT NOT NULL,
        sources TEXT NOT NULL,
        notes TEXT NOT NULL,
        gap_samples INTEGER NOT NULL,
        sample_type TEXT NOT NULL,
        crc32 INTEGER NOT NULL,
        samples BLOB NOT NULL,
        PRIMARY KEY (measurement_id, number)
    )""",
    """CREATE TABLE results (
        measurement_id INTEGER PRIMARY KEY REFERENCES measurements ON DELETE CASCADE,
        analysed_at TEXT NOT NULL,
        models TEXT NOT NULL,
        channel INTEGER NOT NULL,
        judged INTEGER NOT NULL,
        verdict TEXT NOT NULL,
        severity INTEGER NOT NULL,
        confidence REAL,
        reason TEXT NOT NULL,
        action TEXT NOT NULL,
        deadline_days INTEGER,
        next_measurement_days INTEGER NOT NULL,
        sample_rate_hz REAL,
        shaft_rpm REAL,
        unit TEXT,
        velocity_mm_s REAL,
        zone TEXT,
        indicators TEXT NOT NULL,
        lines TEXT NOT NULL,
        spectrum BLOB NOT NULL
    )""",
    """CREATE TABLE rulings (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        measurement_id INTEGER NOT NULL REFERENCES measurements ON DELETE CASCADE,
        verdict TEXT NOT NULL,
        severity INTEGER NOT NULL,
        reason TEXT NOT NULL,
        analyst TEXT NOT NULL,
        made_at TEXT NOT NULL,
        withdrawn_at TEXT
    )""",
    "CREATE INDEX rulings_by_measurement ON rulings (measurement_id)",
    """CREATE TABLE replacements (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        point_id INTEGER NOT NULL REFERENCES points ON DELETE CASCADE,
        replaced_at TEXT NOT NULL,
        failed INTEGER NOT NULL,
        found TEXT NOT NULL,
        note TEXT NOT NULL,
        settings TEXT NOT NULL,
        deletion_id INTEGER REFERENCES deletions ON DELETE CASCADE
    )""",
    "CREATE INDEX replacements_by_point ON replacements (point_id)",
    """CREATE TABLE standings (
        point_id INTEGER PRIMARY KEY REFERENCES points ON DELETE CASCADE,
        revision INTEGER NOT NULL,
        release TEXT NOT NULL,
        summary TEXT NOT NULL
    )""",
)

STEPS: tuple[tuple[str, ...], ...] = (_VERSION_1,)
