/* The CPU's own tables are derived under the list's lock and attached to it, so that later engines find
 * them ready. Only those that the list's rules and parts call for are filled. The alphabets take a pass
 * over all entries, so they are left until a search has run long enough to ask for them. */
#include "cpu/derived.h"

#include "base/ascii.h"
#include "list/automaton.h"

#include <stdlib.h>

static void derive_words(const struct rules *rules, struct derived_tables *derived) {
    for (uint32_t byte = 0; byte < 0x80; byte++)
        if (is_word_character(rules, byte))
            byte_table_include(&derived->word_bytes, byte);
    for (uint32_t code = FIRST_PAIR_CODE; code < PAIR_CODES && rules->utf8; code += PAIR_GROUP)
        if ((uint16_t)(rules->word_bits[code / 32] >> code % 32) == UINT16_MAX)
            pair_table_add_group(&derived->word_pairs, code);
}

static bool any_has_case(const struct rules *rules, uint32_t first, uint32_t count) {
    for (uint32_t code = first; code < first + count; code += 4)
        if (load_word((const uint8_t *)(rules->case_flips + code)))
            return true;
    return false;
}

static void derive_folding(const struct rules *rules, struct derived_tables *derived) {
    for (uint32_t code = FIRST_PAIR_CODE; code < PAIR_CODES; code += PAIR_GROUP)
        if (any_has_case(rules, code, PAIR_GROUP))
            pair_table_add_group(&derived->cased_pairs, code);
    for (uint32_t code = PAIR_CODES; code < CASED_CODES; code += PAIR_CODES)
        if (code > UINT16_MAX || any_has_case(rules, code, PAIR_CODES))
            byte_table_include(&derived->cased_leads, (uint8_t)utf8_encode(code));
}

static bool some_finding_may_start_inside_a_character(const struct tables *tables) {
    for (uint32_t number = 1; number < tables->automaton.finding_count && tables->rules.utf8; number++)
        if (utf8_is_continuation(*entry_bytes(&tables->entries, tables->automaton.findings[number].entry)))
            return true;
    return false;
}

static void derive_automaton(const struct tables *tables, struct derived_tables *derived) {
    const struct automaton *automaton = &tables->automaton;
    derived->findings_stand =
        !tables->rules.whole_words && !some_finding_may_start_inside_a_character(tables);
    for (uint32_t byte = 0; byte < 256; byte++)
        if (automaton_step(automaton, 0, automaton->classes[byte]))
            byte_table_include(&derived->last_bytes, byte);
    for (enum line_ends line_ends = LINES_NONE; line_ends <= LINES_LF_OR_NUL; line_ends++) {
        struct text text = chunk_text(&(struct chunk){.line_ends = line_ends});
        for (uint32_t byte = 0; byte < 256; byte++)
            derived->classes[line_ends][byte] = automaton_class(automaton, &text, byte);
    }
}

static void release_derived(struct attachment *attachment) {
    free(attachment);
}

static struct attachment *attach_derived(manygrep_list *list) {
    const struct tables *tables = &list->tables;
    struct derived_tables *derived = calloc(1, sizeof *derived);
    if (!derived)
        return NULL;
    for (uint32_t band = 0; band < tables->band_count; band++)
        teddy_build(&tables->entries, &tables->bands[band], &derived->teddies[band]);
    for (uint32_t band = 0; band < tables->anchored_count; band++)
        teddy_build(&tables->entries, &tables->anchored[band], &derived->anchor_teddies[band]);
    if (tables->rules.whole_words)
        derive_words(&tables->rules, derived);
    for (uint32_t byte = 0; byte < 0x80 && tables->rules.for_hosts; byte++)
        if (ascii_is_alphanumeric(byte))
            byte_table_include(&derived->word_bytes, byte);

    if (tables->rules.fold == FOLD_UTF8)
        derive_folding(&tables->rules, derived);
    if (tables->automaton.state_count > 0)
        derive_automaton(tables, derived);
    derived->attachment = (struct attachment){list->attachments, release_derived};
    return list->attachments = &derived->attachment;
}

struct derived_tables *derived_tables_for(const manygrep_list *list) {
    manygrep_list *holder = (manygrep_list *)list;
    pthread_mutex_lock(&holder->lock);
    struct attachment *attachment = holder->attachments;
    while (attachment && attachment->release != release_derived)
        attachment = attachment->next;
    if (!attachment)
        attachment = attach_derived(holder);
    pthread_mutex_unlock(&holder->lock);
    return (struct derived_tables *)attachment;
}

const struct byte_table *derived_alphabets(struct derived_tables *derived, const struct tables *tables) {
    if (derived->alphabets_ready)
        return derived->alphabets;
    if (derived->alphabets_claimed || atomic_exchange(&derived->alphabets_claimed, true))
        return NULL;
    const struct entries *entries = &tables->entries;
    bool seen[MOST_BANDS][256] = {0};
    for (uint32_t entry = 0; entry < entries->count; entry++) {
        const uint8_t *bytes = entry_bytes(entries, entry);
        const uint32_t length = span_length(entries->spans[entry]);
        uint32_t band = 0;
        for (uint32_t next = 1; next < tables->band_count; next++)
            band += length >= tables->bands[next].rungs[0].length;
        const uint32_t reach = SMALLER(SMALLER(length, tables->bands[band].rungs[0].length), ALPHABET_REACH);
        for (uint32_t at = 0; at < reach; at++)
            seen[band][bytes[at]] = true;
    }
    for (uint32_t band = 0; band < tables->band_count; band++)
        for (uint32_t byte = 0; byte < 256; byte++)
            if (seen[band][byte])
                byte_table_include(&derived->alphabets[band], byte);
    derived->alphabets_ready = true;
    return derived->alphabets;
}
