/* This is the table of flags, with the words that describe each to the user, and the topics under which
 * --help and the man page list them. */
#include "cli/flags/flags.h"

/* A row gives the first six members by position, and the others by name where it needs them. */
#define ROW(its_topic, short_forms, long_form, value_name, words, ...)                                       \
    {                                                                                                        \
        .topic = (its_topic), .letters = (short_forms), .name = (long_form), .value = (value_name),          \
        .summary = (words), .traits = __VA_ARGS__                                                            \
    }

const struct flag flags[NUMBER_OF_FLAGS] = {
    [FLAG_FILE] = ROW(TOPIC_BASICS, "f", "file", "LIST", "take entries from the file LIST, one a line",
                      FILE_VALUE, .details = "A LIST of - is standard input. Repeated -f and -e add up."),
    [FLAG_REGEXP] = ROW(TOPIC_BASICS, "e", "regexp", "ENTRY", "search for ENTRY", 0,
                        .details = "A newline separates entries. An empty entry matches every line."),
    [FLAG_LISTS_IN] =
        ROW(TOPIC_LISTS, "", "lists-in", "DIR", "take every file under DIR as a LIST",
            OWN | AFTER_0_1 | FILE_VALUE,
            .details = "They come in the order of their paths. One that cannot be read is an error."),
    [FLAG_LIST_COLUMN] = ROW(
        TOPIC_LISTS, "", "list-column", "NAME|N", "search for this column of a CSV or TSV LIST", OWN,
        .details = "A name means that the table has a header; a number, from 1, that it has none. The other "
                   "columns are the fields of --json. If it is repeated, each table gives those of the "
                   "columns that it has."),
    [FLAG_LIST_SEPARATOR] = ROW(
        TOPIC_LISTS, "", "list-separator", "C", "the character between the cells of a table", OWN | AFTER_0_1,
        .details = "Without it the table shows which. A tab may be given as the word tab."),
    [FLAG_LIST_FORMAT] =
        ROW(TOPIC_LISTS, "", "list-format", "FORMAT", "read each LIST as JSON Lines, FASTA or a feed",
            OWN | AFTER_0_1, .choices = "jsonl fasta feed",
            .details =
                "In jsonl, each string at the path that --list-column gives is an entry. In fasta, each "
                "sequence is one, and is reported by its id. A feed may have comments, the lines of a hosts "
                "file, adblock rules for hosts, and defanged entries such as bad[.]example."),
    [FLAG_TRIM] = ROW(TOPIC_LISTS, "", "trim", NULL, "strip white space around the entries of LIST", OWN),
    [FLAG_FIXED_STRINGS] = ROW(TOPIC_EXPRESSIONS, "F", "fixed-strings", NULL,
                               "entries are fixed strings (the default)", 0, .alias = "fixed-regexp"),
    [FLAG_EXTENDED_REGEXP] =
        ROW(TOPIC_EXPRESSIONS, "E", "extended-regexp", NULL, "entries are extended regular expressions", 0,
            .details = "They mean what they mean to GNU grep, and the list may be of any size."),
    [FLAG_BASIC_REGEXP] =
        ROW(TOPIC_EXPRESSIONS, "G", "basic-regexp", NULL, "entries are basic regular expressions", 0),
    [FLAG_PERL_REGEXP] =
        ROW(TOPIC_EXPRESSIONS, "P", "perl-regexp", NULL, "entries are regular expressions of PCRE2", 0,
            .details = "Unlike grep, manygrep takes any number of them."),

    [FLAG_IGNORE_CASE] = ROW(TOPIC_BASICS, "iy", "ignore-case", NULL, "match upper and lower case alike", 0,
                             .details = "In a UTF-8 locale this holds for all letters, otherwise for ASCII."),
    [FLAG_NO_IGNORE_CASE] = ROW(TOPIC_SCRIPTS, "", "no-ignore-case", NULL, "undo an earlier -i", 0),
    [FLAG_WORD_REGEXP] =
        ROW(TOPIC_BASICS, "w", "word-regexp", NULL, "match whole words only", 0,
            .details = "Neither neighbour of a match may be a letter, a digit or an underscore."),
    [FLAG_WORD_CHARS] = ROW(TOPIC_BASICS, "", "word-chars", "CHARS", "with -w: CHARS are part of words too",
                            OWN, .details = "Each character stands for itself, as in .- for host names."),
    [FLAG_LINE_REGEXP] =
        ROW(TOPIC_BASICS, "x", "line-regexp", NULL, "match whole lines only", 0,
            .details = "Without --strict, a CR at the end of a line and a BOM at its start are disregarded."),
    [FLAG_HOSTS] = ROW(
        TOPIC_LOGS, "", "hosts", NULL, "match subdomains, and addresses within ranges", OWN | AFTER_0_1,
        .details = "A name matches itself and its subdomains, an address only itself, and a range such as "
                   "192.0.2.0/24 every address in it. Any other entry matches as a word. Case is ignored."),
    [FLAG_INVERT_MATCH] =
        ROW(TOPIC_BASICS, "v", "invert-match", NULL, "select the lines that hold no match", 0),
    [FLAG_MAX_COUNT] =
        ROW(TOPIC_SCRIPTS, "m", "max-count", "N", "leave each file after N selected lines", 0,
            .details = "Standard input, if it is a plain file, is left just after the last of them."),

    [FLAG_RECORDS] = ROW(
        TOPIC_READS, "",
        "records", "KIND", "select whole records, not lines", OWN | AFTER_0_1, .choices = "jsonl fasta fastq",
        .details = "What is searched is each value of a JSON line, decoded, or a sequence without its line "
                   "breaks. A record is counted and printed as it is in the file."),
    [FLAG_FIELD] =
        ROW(TOPIC_CORPUS, "", "field", "NAME", "search this field of each record, decoded", OWN | AFTER_0_1,
            .details =
                "It may be repeated, and alone it means --records=jsonl. There NAME is a path of keys, such "
                "as messages.content. A sequence has the fields seq, id and name."),
    [FLAG_NORMALIZE] =
        ROW(TOPIC_CORPUS, "", "normalize", "WHAT,...", "disregard accents, punctuation or spacing",
            OWN | AFTER_0_1, .alias = "normalise", .choices = "accents punct space",
            .details =
                "In entries and text alike, accents drops accents, punct drops punctuation and symbols, and "
                "space makes each run of white space one space."),
    [FLAG_NGRAMS] =
        ROW(TOPIC_CORPUS, "", "ngrams", "N", "match any N words in a row of an entry", OWN | AFTER_0_1,
            .details =
                "Words end at white space, and must be whole in the text too. It implies --normalize=space."),
    [FLAG_KMERS] = ROW(TOPIC_READS, "", "kmers", "K", "match any K bases in a row of an entry",
                       OWN | AFTER_0_1, .details = "Any byte counts as a base."),
    [FLAG_BOTH_STRANDS] = ROW(TOPIC_READS, "", "both-strands", NULL,
                              "match the reverse complement of DNA or RNA too", OWN | AFTER_0_1),

    [FLAG_ONLY_MATCHING] =
        ROW(TOPIC_BASICS, "o", "only-matching", NULL, "print each match instead of its line", 0,
            .details = "Of matches that overlap, the leftmost wins, and then the longest."),
    [FLAG_COUNT] = ROW(TOPIC_BASICS, "c", "count", NULL, "print how many lines of each file are selected", 0),
    [FLAG_FILES_WITH_MATCHES] =
        ROW(TOPIC_BASICS, "l", "files-with-matches", NULL, "name the files that have a selected line", 0),
    [FLAG_FILES_WITHOUT_MATCH] =
        ROW(TOPIC_SCRIPTS, "L", "files-without-match", NULL, "name the files that have no selected line", 0),
    [FLAG_QUIET] = ROW(TOPIC_SCRIPTS, "q", "quiet", NULL, "print nothing; end at the first selected line", 0,
                       .alias = "silent"),
    [FLAG_NO_MESSAGES] =
        ROW(TOPIC_SCRIPTS, "s", "no-messages", NULL, "say nothing about files that cannot be read", 0),
    [FLAG_COLOR] =
        ROW(TOPIC_LAYOUT, "", "color", "WHEN", "colour matches and prefixes", OPTIONAL_VALUE,
            .alias = "colour", .choices = "auto always never",
            .details = "Without a value it is auto: on a terminal, unless NO_COLOR is set or TERM is dumb."),
    [FLAG_LINE_BUFFERED] =
        ROW(TOPIC_SCRIPTS, "", "line-buffered", NULL, "write each line as soon as it is found", 0),

    [FLAG_JSON] =
        ROW(TOPIC_ENTRIES, "", "json", "KEY,...", "print each match, with its entry, as JSON",
            OWN | OPTIONAL_VALUE, .choices = "text sources",
            .details = "The keys are file, line, offset, length, entry and match. A table adds fields, "
                       "records add field and position, sequences add id, and --both-strands adds strand. A "
                       "value that is not UTF-8 also comes as KEY_base64. On request, text gives the whole "
                       "line or record, and sources every list and line that holds the entry."),
    [FLAG_OVERLAP] = ROW(TOPIC_ENTRIES, "", "overlap", NULL, "print or replace overlapping matches too", OWN,
                         .details = "It needs -o, --json or a replacement. Matches that overlap are replaced "
                                    "as one stretch, so that no part of any is printed."),
    [FLAG_COUNT_ENTRIES] = ROW(
        TOPIC_ENTRIES, "", "count-entries", NULL, "print each entry that occurs, with its count", OWN,
        .details = "Each line is a count, a tab and the entry, in the order of the list. Every occurrence in "
                   "every file counts, but a LIST that -r meets is skipped."),
    [FLAG_UNMATCHED] = ROW(TOPIC_ENTRIES, "", "unmatched", NULL, "print the entries that occur nowhere", OWN),

    [FLAG_REPLACE] = ROW(TOPIC_REDACTING, "", "replace", "TEXT", "print TEXT in place of each match", OWN,
                         .details = "TEXT is literal. The matches are those of -o. No file is changed."),
    [FLAG_REPLACE_COLUMN] = ROW(TOPIC_REDACTING, "", "replace-column", "NAME|N",
                                "take each replacement from this column of LIST", OWN),
    [FLAG_PASSTHRU] = ROW(TOPIC_REDACTING, "", "passthru", NULL, "print the lines that are not selected too",
                          OWN, .details = "Binary files are passed on as text."),

    [FLAG_LINE_NUMBER] = ROW(TOPIC_BASICS, "n", "line-number", NULL, "start each line with its number", 0),
    [FLAG_BYTE_OFFSET] =
        ROW(TOPIC_LAYOUT, "b", "byte-offset", NULL, "start each line with its offset in bytes", 0,
            .details = "Under -o it is the offset of the match. Offsets count from 0, in the decoded text."),
    [FLAG_WITH_FILENAME] =
        ROW(TOPIC_LAYOUT, "H", "with-filename", NULL, "start each line with the name of its file", 0,
            .details = "This is the default with several files, and for files found in a directory."),
    [FLAG_NO_FILENAME] =
        ROW(TOPIC_LAYOUT, "h", "no-filename", NULL, "never start a line with a file name", 0),
    [FLAG_LABEL] = ROW(TOPIC_LAYOUT, "", "label", "NAME", "call standard input NAME", 0),
    [FLAG_INITIAL_TAB] =
        ROW(TOPIC_LAYOUT, "T", "initial-tab", NULL, "pad numbers, and put a tab after the prefixes", 0),
    [FLAG_NULL] = ROW(TOPIC_SCRIPTS, "Z", "null", NULL, "end each file name with a NUL", 0),

    [FLAG_AFTER_CONTEXT] =
        ROW(TOPIC_LAYOUT, "A", "after-context", "N", "also print N lines after a selected one", 0),
    [FLAG_BEFORE_CONTEXT] =
        ROW(TOPIC_LAYOUT, "B", "before-context", "N", "also print N lines before a selected one", 0),
    [FLAG_CONTEXT] = ROW(TOPIC_LAYOUT, "C", "context", "N", "set both -A and -B; -2 is short for -C 2", 0,
                         .details = "It gives way to -A and -B, in any order."),
    [FLAG_GROUP_SEPARATOR] =
        ROW(TOPIC_LAYOUT, "", "group-separator", "TEXT", "print TEXT between groups of lines, not --", 0),
    [FLAG_NO_GROUP_SEPARATOR] =
        ROW(TOPIC_LAYOUT, "", "no-group-separator", NULL, "print nothing between groups of lines", 0),

    [FLAG_RECURSIVE] = ROW(TOPIC_BASICS, "r", "recursive", NULL, "search directories, and all below them", 0,
                           .details = "Symbolic links are followed only where they are operands."),
    [FLAG_DEREFERENCE_RECURSIVE] =
        ROW(TOPIC_CHOOSING, "R", "dereference-recursive", NULL, "like -r, but follow every symbolic link", 0),
    [FLAG_INCLUDE] =
        ROW(TOPIC_CHOOSING, "", "include", "GLOB", "search the files whose name fits GLOB", 0,
            .details = "The last --include or --exclude that fits a name decides. A name that none fits is "
                       "searched unless the first of them is --include."),
    [FLAG_EXCLUDE] = ROW(TOPIC_CHOOSING, "", "exclude", "GLOB", "skip the files whose name fits GLOB", 0),
    [FLAG_EXCLUDE_FROM] = ROW(TOPIC_CHOOSING, "", "exclude-from", "FILE",
                              "take a GLOB to exclude from each line of FILE", FILE_VALUE),
    [FLAG_EXCLUDE_DIR] =
        ROW(TOPIC_CHOOSING, "", "exclude-dir", "GLOB", "skip the directories whose name fits GLOB", 0),
    [FLAG_DIRECTORIES] =
        ROW(TOPIC_CHOOSING, "d", "directories", "ACTION", "what to do with a directory", 0,
            .choices = "read recurse skip", .details = "The default is read, which is an error."),
    [FLAG_DEVICES] =
        ROW(TOPIC_CHOOSING, "D", "devices", "ACTION", "what to do with a device, FIFO or socket", 0,
            .choices = "read skip",
            .details = "By default they are read, except for those that -r finds in a directory."),

    [FLAG_ARCHIVES] = ROW(TOPIC_READING, "", "archives", NULL, "search inside tar, zip, 7z and cpio archives",
                          OWN | AFTER_0_1,
                          .details = "An archive counts as a folder, and a member is named ARCHIVE{MEMBER}. "
                                     "Nothing is written to disk."),
    [FLAG_ENCODING] = ROW(
        TOPIC_READING, "", "encoding", "NAME", "convert texts from this encoding to UTF-8", OWN | AFTER_0_1,
        .details = "The names are those of iconv. What is invalid becomes U+FFFD. Lists are not converted."),
    [FLAG_STRICT] =
        ROW(TOPIC_READING, "", "strict", NULL, "take lists and texts byte for byte, as grep does", OWN,
            .details = "Nothing but a table is decoded, CRs and BOMs are ordinary bytes, and an empty line "
                       "of a list matches "
                       "everywhere."),
    [FLAG_TEXT] = ROW(TOPIC_READING, "a", "text", NULL, "print the lines of binary files too", 0),
    [FLAG_SKIP_BINARY] = ROW(TOPIC_READING, "I", NULL, NULL, "select nothing in binary files", 0),
    [FLAG_BINARY_FILES] =
        ROW(TOPIC_READING, "", "binary-files", "TYPE", "how to take a file that holds a NUL", 0,
            .choices = "binary text without-match",
            .details = "The default is binary, which prints a message instead of lines; text is -a, and "
                       "without-match is -I."),
    [FLAG_NULL_DATA] =
        ROW(TOPIC_READING, "z", "null-data", NULL, "lines of text end with NUL, not with a newline", 0),
    [FLAG_BINARY] = ROW(TOPIC_READING, "U", "binary", NULL, "no effect, as in grep on Linux", 0),

    [FLAG_ENGINE] = ROW(
        TOPIC_SPEED, "", "engine", "ENGINE", "search on the GPU or on the CPU", OWN,
        .choices = "auto gpu cpu",
        .details = "The default is auto, which starts on the CPU and brings the GPU in when the work left "
                   "repays that. The output is the same with each."),
    [FLAG_DEVICE] = ROW(TOPIC_SPEED, "", "device", "N,...", "use the GPUs with these numbers", OWN,
                        .details = "The default is the first usable one."),
    [FLAG_THREADS] = ROW(TOPIC_SPEED, "j", "threads", "N", "use N threads instead of one for each core", OWN),
    [FLAG_SHARD] =
        ROW(TOPIC_SPEED, "", "shard", "K/N", "search only part K of N, with K from 0", OWN,
            .details = "The bytes of all files are divided evenly, and a part owns the lines that start "
                       "in it. A file that is encoded, or searched with -n, --json, -m, -l, -L or "
                       "context, goes whole to the part in which it starts."),
    [FLAG_PROGRESS] =
        ROW(TOPIC_SPEED, "", "progress", "WHEN", "show a bar for a search of over a second",
            OWN | OPTIONAL_VALUE, .choices = "auto always never",
            .details = "The default is auto: where standard error is a terminal, until results go "
                       "down a pipe. Without a value it is always."),
    [FLAG_STATS] =
        ROW(TOPIC_SPEED, "", "stats", NULL, "report engines, sizes and times on standard error", OWN),
    [FLAG_LIST_DEVICES] =
        ROW(TOPIC_SPEED, "", "list-devices", NULL, "show the GPUs, or why none is usable", OWN),

    [FLAG_HELP] = ROW(TOPIC_ABOUT, "", "help", NULL, "show a summary of the flags", 0),
    [FLAG_VERSION] = ROW(TOPIC_ABOUT, "V", "version", NULL, "show the version", 0),
};

const struct topic topics[NUMBER_OF_TOPICS] = {
    [TOPIC_BASICS] = {.heading = "Search for a list of strings, as with grep -F",
                      .example = "-nw -f words.txt log.txt",
                      .note = "Compressed files are searched too, with no flag."},
    [TOPIC_ENTRIES] = {.heading = "Learn which entries matched, and how often",
                       .example = "--count-entries -f words.txt log.txt"},
    [TOPIC_LISTS] = {.heading = "Take the list from a table, a feed or a folder",
                     .example = "--json --list-column=indicator -f indicators.csv log.txt"},
    [TOPIC_LOGS] = {.heading = "Sweep logs for hosts and addresses",
                    .example = "-r --hosts --list-format=feed --lists-in=feeds logs",
                    .note = "A feed may have comments, lines of a hosts file, and defanged entries."},
    [TOPIC_CORPUS] = {.heading = "Clean a corpus in JSON Lines",
                      .example = "-v -iw --field=text -f unwanted.txt corpus.jsonl",
                      .note = "Whole documents are selected and printed; -v keeps those without a match."},
    [TOPIC_READS] = {.heading = "Pick reads and sequences from FASTQ and FASTA",
                     .example = "-x --records=fastq --field=id -f ids.txt reads.fastq",
                     .note = "To search for the sequences of a FASTA file, give --list-format=fasta."},
    [TOPIC_EXPRESSIONS] = {.heading = "Search for regular expressions, such as the shapes of secrets",
                           .example = "-rnP -f rules.txt project"},
    [TOPIC_REDACTING] = {.heading = "Redact or rename what matches",
                         .example = "--passthru --overlap --replace=XXX -f secrets.txt app.log"},
    [TOPIC_READING] = {.heading = "Read archives, other encodings and binary files"},
    [TOPIC_CHOOSING] = {.heading = "Choose among files"},
    [TOPIC_SCRIPTS] = {.heading = "Use the result in a script"},
    [TOPIC_LAYOUT] = {.heading = "Print context, prefixes and colour"},
    [TOPIC_SPEED] = {.heading = "Choose the hardware, and watch the speed"},
    [TOPIC_ABOUT] = {.heading = "Learn about the program"},
};
