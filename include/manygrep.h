/* manygrep: find the entries of a list in a text, on a GPU or on the CPU.
 *
 * This header is the reference. It is C99 and C++, and needs no CUDA header. Unless a function says
 * otherwise:
 *
 * - Errors. A function returns a status, and manygrep_last_error says more. A pointer may be NULL only
 *   where it stands for no bytes or items, or for default options; any other NULL is
 *   MANYGREP_ERROR_ARGUMENT. Whatever allocates may fail with MANYGREP_ERROR_MEMORY. After a failure, a
 *   handle or count that was to be returned is NULL or 0.
 * - Ownership. Arguments stay the caller's, and are not used after the call returns.
 * - Threads. A list may be used by any number of threads at once. A scanner, together with its streams,
 *   serves one call at a time from any thread; a second call meanwhile is MANYGREP_ERROR_ARGUMENT.
 * - Callbacks run on the thread that called the library, and must return: no exception, no longjmp. What
 *   they are given is valid during that call only. Those that return an int return 0 to go on. Anything else
 *   ends the call with MANYGREP_STOPPED, and leaves a scanner usable.
 * - Structs with a `struct_size` only grow. Zero the struct, and set that member to its sizeof: zero is the
 *   default of every other one. An option that the library is too old to know is refused, never ignored.
 *   In a struct that the library gives to a callback, `struct_size` tells which members it has.
 *
 * The library never prints, exits, handles a signal or changes the current CUDA device. Nothing depends on
 * the locale, except the language in which a message quotes the system, as in "No such file or directory". */
#ifndef MANYGREP_H
#define MANYGREP_H

#include <stddef.h>
#include <stdint.h>

#define MANYGREP_VERSION "0.2.0"
#define MANYGREP_VERSION_NUMBER 200 /* major * 10000 + minor * 100 + patch */

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Version and errors ---- */

/* Later versions may add errors. */
typedef enum manygrep_status {
    MANYGREP_OK = 0,
    MANYGREP_STOPPED = 1,        /* a callback ended the scan */
    MANYGREP_ERROR_ARGUMENT = 2, /* a null pointer, an unknown option, an empty entry */
    MANYGREP_ERROR_MEMORY = 3,   /* host memory ran out */
    MANYGREP_ERROR_LIMIT = 4,    /* the input is past a documented limit */
    MANYGREP_ERROR_IO = 5,       /* a file could not be read or written */
    MANYGREP_ERROR_DATA = 6,     /* input is damaged, cut short, or not in the format that it should be */
    MANYGREP_ERROR_NO_GPU = 7,   /* a GPU was asked for and none is usable */
    MANYGREP_ERROR_GPU = 8       /* the GPU failed, or is short of memory */
} manygrep_status;

/* The MANYGREP_VERSION of the library that is running. A static string. */
const char *manygrep_version(void);

/* A few words for any status. A static string. */
const char *manygrep_status_text(manygrep_status status);

/* The cause of the error that this thread was just given. Never NULL; valid until the thread's next call
 * of a function that returns a status. */
const char *manygrep_last_error(void);

/* ---- Inputs and warnings ---- */

/* Bytes with no NUL after them. */
typedef struct manygrep_bytes {
    const char *bytes;
    size_t size;
} manygrep_bytes;

typedef enum manygrep_input_kind {
    MANYGREP_INPUT_PATH = 0,       /* "-" is a file of that name */
    MANYGREP_INPUT_DESCRIPTOR = 1, /* read from its position on, and left open at no promised position */
    MANYGREP_INPUT_MEMORY = 2,
    MANYGREP_INPUT_CALLBACK = 3
} manygrep_input_kind;

/* Stores up to `capacity` of the next bytes and sets `*size`, where 0 means the end. It is called until a
 * chunk is full, so a slow source is better given as a descriptor. Unlike other callbacks, it returns
 * something other than 0 to say that reading has failed, which is MANYGREP_ERROR_IO. */
typedef int manygrep_read_callback(void *context, void *bytes, size_t capacity, size_t *size);

/* A list file or a text. Only the members for its kind count. All in an array have the same `struct_size`. */
typedef struct manygrep_input {
    size_t struct_size;
    manygrep_input_kind kind;
    int descriptor;
    const char *path;
    const void *bytes;
    size_t size;
    manygrep_read_callback *read;
    void *read_context;
    const char *name; /* in results and messages; by default the path, or none */
} manygrep_input;

/* Something that is probably not meant, but is no error. */
typedef struct manygrep_warning {
    size_t struct_size;
    const char *code;    /* such as "padded-entry"; codes never change, but later versions may add some */
    const char *name;    /* of the input, or NULL */
    uint64_t line;       /* the first that it is true of, from 1; or 0 */
    const char *message; /* for people to read, with the name and the line */
} manygrep_warning;

typedef void manygrep_warning_callback(void *context, const manygrep_warning *warning);

/* ---- Lists ---- */

/* Entries, and the tables that find them. It never changes. */
typedef struct manygrep_list manygrep_list;

/* The flags of a list. */
enum {
    MANYGREP_IGNORE_CASE = 1, /* as grep -i */
    MANYGREP_WHOLE_WORDS = 2, /* as grep -w: no letter, digit or underscore stands next to a match */
    MANYGREP_WHOLE_LINES = 4, /* as grep -x; a CR at the end of the line and a BOM at its start are ignored */
    MANYGREP_UTF8 = 8,        /* case and words are Unicode's, not ASCII's; invalid bytes match themselves */
    MANYGREP_STRICT = 16,     /* CR and BOM are ordinary bytes; manygrep_list_parse only splits at LF */
    MANYGREP_TRIM = 32,       /* Unicode's white space is stripped from the edges of entries in list files */
    MANYGREP_HOSTS = 64,      /* entries are domains, addresses and ranges, and match as what they are */
    MANYGREP_BOTH_STRANDS = 128, /* the reverse complement of a sequence matches too */
    MANYGREP_NULL_DATA = 256,    /* as grep -z: the lines of a text end at NUL */
    MANYGREP_KEEP_SOURCES = 512  /* for manygrep_list_sources */
};

/* The parts of a normal form, in which both entries and text are put. */
enum {
    MANYGREP_NORMALIZE_ACCENTS = 1024, /* accents are dropped */
    MANYGREP_NORMALIZE_PUNCT = 2048,   /* punctuation and symbols are dropped */
    MANYGREP_NORMALIZE_SPACE = 4096    /* a run of white space is one space */
};

typedef enum manygrep_syntax {
    MANYGREP_SYNTAX_FIXED = 0,
    MANYGREP_SYNTAX_BASIC = 1,    /* as grep -G */
    MANYGREP_SYNTAX_EXTENDED = 2, /* as grep -E */
    MANYGREP_SYNTAX_PERL = 3      /* as grep -P */
} manygrep_syntax;

typedef enum manygrep_records {
    MANYGREP_RECORDS_LINES = 0, /* or JSON Lines, if there are `fields` */
    MANYGREP_RECORDS_JSONL = 1,
    MANYGREP_RECORDS_FASTA = 2,
    MANYGREP_RECORDS_FASTQ = 3
} manygrep_records;

typedef enum manygrep_list_format {
    MANYGREP_LIST_LINES = 0, /* or a table, if there are `columns` */
    MANYGREP_LIST_JSONL = 1, /* `columns` are the paths of the entries */
    MANYGREP_LIST_FASTA = 2, /* an entry is the id of a sequence, and matches where the sequence does */
    MANYGREP_LIST_FEED = 3   /* indicators as they are published: with comments, and defanged */
} manygrep_list_format;

typedef struct manygrep_list_options {
    size_t struct_size;
    uint32_t flags;
    uint32_t threads;       /* for the build; 0: the cores that the process may use */
    const char *word_chars; /* more characters of words, such as ".-"; for whole words or hosts */
} manygrep_list_options;

/* Strings as Apache Arrow holds them: row i is bytes[offsets[i]] up to bytes[offsets[i + 1]]. Exactly one
 * of the two arrays is given. It has `rows` + 1 items, which never fall and lie in [0, size]. */
typedef struct manygrep_column {
    const void *bytes;
    size_t size;
    const int32_t *offsets32;
    const int64_t *offsets64;
    size_t rows;
} manygrep_column;

/* Builds a list from copies of `count` entries, which may hold any bytes. If `lengths` is NULL, they are C
 * strings. Entries that are equal (under MANYGREP_IGNORE_CASE too) all keep their index, but only the first
 * is reported and tallied. A list with no entry finds nothing.
 * Errors: ARGUMENT for an empty entry; LIMIT past 16 MiB an entry, 64 GiB in all or 10^9 entries. */
manygrep_status manygrep_list_create(const char *const *entries, const size_t *lengths, size_t count,
                                     const manygrep_list_options *options, manygrep_list **list);

/* The same, with a column's rows as the entries. */
manygrep_status manygrep_list_from_column(const manygrep_column *column, const manygrep_list_options *options,
                                          manygrep_list **list);

/* The same, from the contents of a list file, one entry a line. Compressed data and UTF-16 with a BOM are
 * decoded; LF, CRLF and CR end a line; BOMs and a final Ctrl-Z are dropped. Empty lines are skipped and get
 * no index, and so are lines of blanks except under MANYGREP_WHOLE_LINES. MANYGREP_STRICT turns all of that
 * off, and leaves MANYGREP_TRIM only spaces and tabs to strip.
 * Errors: also DATA. */
manygrep_status manygrep_list_parse(const void *contents, size_t size, const manygrep_list_options *options,
                                    manygrep_list **list);

/* All that can be chosen about a list. Give its members by name, since later versions add more. */
typedef struct manygrep_recipe {
    size_t struct_size;
    uint32_t flags; /* these three are as in manygrep_list_options */
    uint32_t threads;
    const char *word_chars;

    /* Entries that come before those of the files. */
    const char *const *entries; /* C strings; the array ends with NULL */
    const manygrep_column *entry_rows;

    /* Each of these is the command's flag of that name, and is refused where the flag is. */
    manygrep_syntax syntax;
    uint32_t normalize;          /* a set of MANYGREP_NORMALIZE_ */
    uint32_t ngrams;             /* an entry matches through each run of so many words, up to 1000 */
    uint32_t kmers;              /* the same in bytes */
    manygrep_records records;    /* of the texts; the tables depend on it, so it belongs to the list */
    manygrep_list_format format; /* this, `columns` and the two after it are only for list files */
    const char *const *fields;   /* what is searched in a record; the array ends with NULL */
    const char *const *columns;  /* that hold the entries, as names or as numbers from "1"; ends with NULL */
    const char *replacement_column;
    const char *separator; /* of cells; by default each table shows its own */

    manygrep_warning_callback *on_warning; /* is called while the list is made; NULL drops the warnings */
    void *warning_context;
} manygrep_recipe;

/* Builds a list of any kind, from the recipe's entries and then from `count` list files, which are read as by
 * manygrep_list_parse and the command's -f. A path that leads to a folder stands for every file under it, in
 * the order of their names. Errors: also IO, and DATA for a bad table or expression. */
manygrep_status manygrep_list_load(const manygrep_input *inputs, size_t count, const manygrep_recipe *recipe,
                                   manygrep_list **list);

typedef int manygrep_path_callback(void *context, const char *path);

/* Passes on the path of each file that manygrep_list_load would read for a folder, in that order. This is for
 * a program that wants to leave some out, or to read them itself. Errors: IO, also if there is no file. */
manygrep_status manygrep_list_paths(const char *folder, manygrep_path_callback *callback, void *context);

/* One cell of a table, without its quotes. */
typedef struct manygrep_cell {
    size_t column;       /* from 1 */
    manygrep_bytes name; /* as --json has it: that in the header, or the number; no two are equal */
    manygrep_bytes value;
} manygrep_cell;

/* A line of a list file that holds an entry. */
typedef struct manygrep_source {
    size_t struct_size;
    const char *name;           /* of the input, or NULL */
    uint64_t line;              /* from 1 */
    const manygrep_cell *cells; /* the others of its row, if the file is a table */
    size_t cell_count;
} manygrep_source;

typedef int manygrep_source_callback(void *context, const manygrep_source *source);

/* Passes on each source of an entry and of those that equal it, in the order of the list. An entry that is
 * from no file has none. Errors: ARGUMENT unless the list was made with MANYGREP_KEEP_SOURCES. */
manygrep_status manygrep_list_sources(const manygrep_list *list, size_t index,
                                      manygrep_source_callback *callback, void *context);

/* Frees a list and its copies on devices, after its scanners are freed and its work on devices is done.
 * Takes NULL. */
void manygrep_list_free(manygrep_list *list);

/* The number of entries; 0 for NULL. */
size_t manygrep_list_size(const manygrep_list *list);

/* An entry as it was given, with no NUL after it. The bytes are the list's, and last as long as it does.
 * Yields NULL and a length of 0 if there is no such entry. */
const char *manygrep_list_entry(const manygrep_list *list, size_t index, size_t *length);

/* The bytes of host memory that the entries and tables take; 0 for NULL. */
size_t manygrep_list_memory(const manygrep_list *list);

/* ---- Matches ---- */

/* One occurrence of an entry. Offset and length count bytes of the text. With MANYGREP_IGNORE_CASE and
 * MANYGREP_UTF8, or a list that is not plain, the length may differ from the entry's. Matches come in order
 * of offset, then length, except that those in a sequence come field by field. They never depend on the
 * engine, the threads or the chunk size.
 *
 * A list is plain unless it has a syntax, a normal form, n-grams, k-mers, records, fields, MANYGREP_HOSTS,
 * MANYGREP_BOTH_STRANDS, MANYGREP_NULL_DATA or MANYGREP_LIST_FASTA. Any other list searches a text line by
 * line or record by record, as the command does. Streams and the functions for text on a GPU refuse it. */
typedef struct manygrep_match {
    uint64_t offset;
    uint32_t length;
    uint32_t entry; /* its index in the list, from 0 */
} manygrep_match;

typedef enum manygrep_kind {
    MANYGREP_ALL = 0,             /* every occurrence, overlapping and nested ones too; not for expressions */
    MANYGREP_LEFTMOST_LONGEST = 1 /* as grep -o: the longest that starts first, then on from its end */
} manygrep_kind;

/* Searches a text and returns its matches as an array, which is NULL if there are none. The caller frees it
 * with manygrep_matches_free. This makes a default scanner each time: for many texts, keep one instead. */
manygrep_status manygrep_find_all(const manygrep_list *list, const void *text, size_t size,
                                  manygrep_kind kind, manygrep_match **matches, size_t *count);

/* Takes NULL. */
void manygrep_matches_free(manygrep_match *matches);

/* ---- Scanners ---- */

/* The threads, buffers and CUDA streams of a search, kept from one text to the next. */
typedef struct manygrep_scanner manygrep_scanner;

typedef enum manygrep_engine {
    MANYGREP_ENGINE_AUTO = 0, /* the CPU, then a GPU once that repays its start; the CPU again if it fails */
    MANYGREP_ENGINE_CPU = 1,
    MANYGREP_ENGINE_GPU = 2
} manygrep_engine;

/* The flags of a scanner. */
enum {
    MANYGREP_NO_DECODING = 1 /* the bytes from a file descriptor are searched as they are */
};

/* Takes the next matches, at least one. The array is valid during the call only. */
typedef int manygrep_callback(void *context, const manygrep_match *matches, size_t count);

/* The same for a column: matches[i] lies in row rows[i], and its offset counts from the start of that row. */
typedef int manygrep_row_callback(void *context, const uint64_t *rows, const manygrep_match *matches,
                                  size_t count);

/* Hears after each chunk, with or without a match, how far into its text the search has come. An LF that
 * is missing at the very end may be counted. */
typedef int manygrep_progress_callback(void *context, uint64_t offset);

typedef struct manygrep_scanner_options {
    size_t struct_size;
    uint32_t flags;
    manygrep_engine engine;
    uint32_t threads;      /* at most so many; 0: the cores that the process may use */
    uint32_t device_count; /* up to 16; 0: the first usable GPU */
    const int *devices;    /* CUDA's numbers of the GPUs that share the work */
    size_t chunk_size;     /* bytes of text or gzip that an engine takes at a time; 0 suits each engine */
    manygrep_progress_callback *progress; /* for a progress bar, or to cancel a search that finds nothing */
    void *progress_context;               /* must last as long as the scanner */
} manygrep_scanner_options;

/* The list must outlive the scanner. Threads start when a text needs them. A scanner does not survive fork:
 * in the child it can only be freed, and any other use is MANYGREP_ERROR_ARGUMENT. Lists do survive.
 * Errors: NO_GPU and GPU under MANYGREP_ENGINE_GPU, which starts the GPU here. */
manygrep_status manygrep_scanner_create(const manygrep_list *list, const manygrep_scanner_options *options,
                                        manygrep_scanner **scanner);

/* After its streams have ended, and not from its own callback. Takes NULL. */
void manygrep_scanner_free(manygrep_scanner *scanner);

/* Sums over a scanner's life. Short texts on the CPU are counted, but not timed. */
typedef struct manygrep_statistics {
    size_t struct_size;
    uint64_t cpu_bytes, gpu_bytes; /* of text that each engine searched */
    uint64_t threads;              /* that took part */
    double gpu_start_seconds;
    double search_seconds;                                /* on the clock */
    double read_seconds, match_seconds, callback_seconds; /* added up over threads */
    char engines[400];                                    /* which ran and why, for people to read */

    /* Empty, unless MANYGREP_ENGINE_AUTO would have gained from a GPU that the machine has, and went on
     * without it. Then this says why and what to do, for the program to show to its user once. */
    char gpu_problem[400];
} manygrep_statistics;

/* Fills `statistics`, whose `struct_size` the caller has set. */
manygrep_status manygrep_scanner_statistics(manygrep_scanner *scanner, manygrep_statistics *statistics);

/* ---- Searching ----
 *
 * A text may have any size and hold any bytes. One in pinned memory goes to a GPU without another copy.
 *
 * The functions that end in _fd read a file, pipe or socket from its position to its end, and leave it open
 * at no promised position. They decode gzip, zstd, xz, lzma, lzip, bzip2, lz4, .Z and UTF-16 with a BOM, and
 * offsets then count decoded bytes, UTF-8 for UTF-16. They refuse zip, 7z, Parquet and UTF-32 rather than
 * miss what is in them. Matches from a slow pipe come as promptly as those from manygrep_stream_feed.
 *
 * Errors: IO and DATA from a descriptor, after the results for all that could be read; GPU under
 * MANYGREP_ENGINE_GPU. Only MANYGREP_OK means that the whole text was searched. */

/* Passes the matches to `callback`, in order and in batches. */
manygrep_status manygrep_scan(manygrep_scanner *scanner, const void *text, size_t size, manygrep_kind kind,
                              manygrep_callback *callback, void *context);
manygrep_status manygrep_scan_fd(manygrep_scanner *scanner, int descriptor, manygrep_kind kind,
                                 manygrep_callback *callback, void *context);

/* Searches each row as a text of its own, so that no match crosses from one to the next. Under a normal form
 * a row is one string, like a field, and a line break in it is white space. This function, manygrep_contains
 * and manygrep_replace_column refuse a list that has records or fields. */
manygrep_status manygrep_scan_column(manygrep_scanner *scanner, const manygrep_column *column,
                                     manygrep_kind kind, manygrep_row_callback *callback, void *context);

/* Sets found[i] to 1 if the lengths[i] bytes at texts[i] hold a match, and otherwise to 0, for `count` texts.
 * Little of a text is read beyond its first match. After a stop or an error, only the 1s can be trusted.
 * Progress counts the bytes of the texts that are settled. */
manygrep_status manygrep_contains(manygrep_scanner *scanner, const char *const *texts, const size_t *lengths,
                                  size_t count, uint8_t *found);

/* Adds the number of occurrences of each entry to `tallies`, which has manygrep_list_size items. */
manygrep_status manygrep_tally(manygrep_scanner *scanner, const void *text, size_t size, uint64_t *tallies);
manygrep_status manygrep_tally_fd(manygrep_scanner *scanner, int descriptor, uint64_t *tallies);

/* Sets `*count` to the number of lines that hold a match, as grep -ac does. Lines end at LF, and here no
 * match holds one. After a stop or an error, it is the number so far. */
manygrep_status manygrep_count_lines(manygrep_scanner *scanner, const void *text, size_t size,
                                     uint64_t *count);
manygrep_status manygrep_count_lines_fd(manygrep_scanner *scanner, int descriptor, uint64_t *count);

/* ---- Searching as the command does ---- */

/* A line, or a record of the list's kind. It may have 1 GiB. */
typedef struct manygrep_record {
    size_t struct_size;
    uint64_t input;      /* its index among the inputs */
    const char *name;    /* of that, or of a file or member in it, as in "logs.tar{a.log}"; or NULL */
    uint64_t line;       /* that it starts in, from 1 */
    uint64_t offset;     /* in the decoded text */
    manygrep_bytes text; /* byte for byte, with its line end; a last line that lacks one is given one */
} manygrep_record;

/* A match, with all that the command's --json tells of it. */
typedef struct manygrep_finding {
    size_t struct_size;
    const manygrep_record *record;
    manygrep_match match;
    uint64_t line;        /* that it starts in, from 1 */
    manygrep_bytes text;  /* what has matched; without the escapes of JSON or the line breaks of FASTA */
    manygrep_bytes field; /* its path or name; `bytes` is NULL outside a field */
    uint64_t position;    /* in the decoded field, from 0 */
    manygrep_bytes id;    /* of a sequence; otherwise `bytes` is NULL */
    int64_t strand;       /* 1 or -1 under MANYGREP_BOTH_STRANDS; otherwise 0 */
} manygrep_finding;

/* How the search of one input, file or member has ended. */
typedef struct manygrep_outcome {
    size_t struct_size;
    uint64_t input;
    const char *name;
    uint64_t count;         /* of its selected records; 0 in a search that selects none */
    const char *error;      /* why it was not searched whole, or NULL */
    manygrep_status status; /* of that */
    uint32_t reserved;
} manygrep_outcome;

typedef int manygrep_record_callback(void *context, const manygrep_record *record);
typedef int manygrep_finding_callback(void *context, const manygrep_finding *finding);
typedef int manygrep_outcome_callback(void *context, const manygrep_outcome *outcome);

/* Takes text for the input or the row with this index. */
typedef int manygrep_text_callback(void *context, uint64_t index, const void *bytes, size_t size);

/* The flags of a search. They share no bit with other flags, so one in the wrong place is refused. */
enum {
    MANYGREP_INVERT = 8192,    /* the records without a match are selected */
    MANYGREP_OVERLAP = 16384,  /* every occurrence counts; those that overlap are replaced as one */
    MANYGREP_ARCHIVES = 32768, /* each member of a tar, zip, 7z or cpio is searched as a file */
    MANYGREP_RECURSIVE = 65536 /* as grep -r: so is each file under a path that leads to a folder */
};

/* A search does only the work that its results need, so leave out those that are not wanted. */
typedef struct manygrep_search_options {
    size_t struct_size;
    uint64_t flags;
    uint64_t max_count;   /* an input ends after so many selected records; 0: no limit */
    const char *encoding; /* of the texts, for iconv; they are converted to UTF-8 */

    uint64_t *count;   /* is set to the number of selected records in all inputs */
    uint64_t *tallies; /* is added to, as by manygrep_tally; goes with no other result but outcomes */

    void *context;                         /* for each of the callbacks */
    manygrep_record_callback *on_record;   /* each selected record, after its matches */
    manygrep_finding_callback *on_finding; /* each match in those */
    manygrep_callback *on_matches;         /* the same matches, bare and in batches, which is quicker */
    manygrep_text_callback *on_text;       /* all of the text in pieces, with its matches replaced */
    manygrep_outcome_callback *on_outcome; /* after all other calls for an input, file or member */
    manygrep_warning_callback *on_warning;

    /* For `on_text`: one of these, or else the list's `replacement_column`. In JSON they are escaped. */
    const char *replacement;
    const manygrep_column *replacements; /* one row for all entries, or one for each */
} manygrep_search_options;

/* Searches `count` inputs, and gives their results in order. Memory is searched as it is, and all others are
 * decoded as by manygrep_scan_fd. A NUL is an ordinary byte, as under grep -a. A scanner's progress counts
 * from the start of each input.
 *
 * A search selects records, unless it has `tallies`, or has `on_matches` or `on_text` without any of `count`,
 * `max_count`, `on_record` and `on_finding`. Where it does, no match holds the end of a line, so an entry of
 * a plain list that has an LF is not found, and gets the warning "line-break".
 *
 * An input that fails does not end the search. The first such failure is the result once all are searched.
 * So is a field that no record has; if there is a result already, that gets the warning "absent-field".
 * Errors: ARGUMENT for options that do not go together or with the list; IO; DATA, also for a line that is
 * not JSON, a broken sequence, or a field that no record has; LIMIT; GPU. */
manygrep_status manygrep_search(manygrep_scanner *scanner, const manygrep_input *inputs, size_t count,
                                const manygrep_search_options *options);

/* Calls `on_text` once for each row that holds a match, with all of its new text. Of the other options it
 * takes MANYGREP_OVERLAP, `context` and the replacements. */
manygrep_status manygrep_replace_column(manygrep_scanner *scanner, const manygrep_column *column,
                                        const manygrep_search_options *options);

/* ---- Streams ---- */

/* A text that arrives in pieces. Its matches are those of the whole, wherever it is cut. */
typedef struct manygrep_stream manygrep_stream;

/* A scanner may have many streams open, and search other texts between their pieces. `context` must last
 * until the stream ends. */
manygrep_status manygrep_stream_begin(manygrep_scanner *scanner, manygrep_kind kind,
                                      manygrep_callback *callback, void *context, manygrep_stream **stream);

/* Searches the next piece, which may have any size; pieces of many MiB let all threads or a GPU work.
 * Matches near its end wait for what follows, but never past an LF unless an entry holds an LF or a NUL.
 * Once a search has stopped or failed, every later call on the stream returns the same status. */
manygrep_status manygrep_stream_feed(manygrep_stream *stream, const void *bytes, size_t size);

/* Delivers the last matches, and frees the stream whatever it returns. Not from a scanner's callback. */
manygrep_status manygrep_stream_end(manygrep_stream *stream);

/* ---- GPUs, and text that is already on one ----
 *
 * Any thread may call these. Errors: NO_GPU and GPU. */

/* Finds at least one GPU, or fails with a message that says why not and what to do. */
manygrep_status manygrep_device_count(int *count);

typedef struct manygrep_device_description {
    size_t struct_size;
    uint64_t memory; /* bytes */
    int32_t compute_major, compute_minor;
    char name[256];
    char problem[400]; /* why this GPU cannot be used; empty if it can */
} manygrep_device_description;

/* Fills `description`, whose `struct_size` the caller has set. Devices have CUDA's numbers, from 0. */
manygrep_status manygrep_device_describe(int device, manygrep_device_description *description);

/* Copies a list's tables to a device (-1: the current one), unless they are there. They stay until the list
 * is freed, which must come before any cudaDeviceReset. This allocates and synchronises. */
manygrep_status manygrep_device_prepare(const manygrep_list *list, int device);

/* A cudaStream_t or CUstream is a pointer to this. NULL is the legacy default stream. */
struct CUstream_st;

/* The next three run on the thread's current device, which must be able to reach the text and the arrays.
 * The text may have any alignment, and nothing outside it is read.
 *
 * The first two only enqueue work on `stream`. They neither allocate nor synchronise, so a CUDA graph can
 * capture them. Errors: also ARGUMENT if the list is not prepared for the device. */

/* Sets `*count`, which is on the device too, to the number of occurrences, and stores them in no order. The
 * count may pass `capacity`: the array is then full of some of them. A capacity of 0 only counts. */
manygrep_status manygrep_device_find(const manygrep_list *list, const void *text, size_t size,
                                     manygrep_match *matches, size_t capacity, uint64_t *count,
                                     struct CUstream_st *stream);

/* Adds the number of occurrences of each entry to `tallies`, which has manygrep_list_size items. */
manygrep_status manygrep_device_tally(const manygrep_list *list, const void *text, size_t size,
                                      uint64_t *tallies, struct CUstream_st *stream);

/* Prepares the device, finds, sorts and waits for `stream`. `matches` is on the device and `*count` on the
 * host. Either kind needs room for every occurrence: a count above `capacity` means that the array is not
 * the answer, and is a capacity that will do. */
manygrep_status manygrep_device_find_sorted(const manygrep_list *list, const void *text, size_t size,
                                            manygrep_kind kind, manygrep_match *matches, size_t capacity,
                                            uint64_t *count, struct CUstream_st *stream);

#ifdef __cplusplus
}
#endif

#endif
