/* The gzip decoders. The serial one must give zlib's text and verdict, and with batches ahead of it the same
 * text and message. An input is the size of a batch, and a file without its first two bytes. */
#include "fuzz.h"

#include "support/deflate_builder.h"
#include "support/input_trial.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    struct string rest = {bytes, size};
    const size_t batch_size = 1 + 8 * (size_t)take_byte(&rest);
    struct buffer file = {0}, text = {0};
    PUT_LITERAL(&file, "\x1f\x8b");
    append(&file, rest.bytes, rest.size);
    const bool is_sound = inflate_with_zlib(file.bytes, file.size, &text);
    if (format_detect(file.bytes, file.size) == FORMAT_GZIP &&
        format_detect(text.bytes, text.size) == FORMAT_PLAIN) {
        struct crew *crew = crew_for_test(1, batch_size);
        struct outcome serial = read_by((struct route){.carrier = BY_MEMORY}, file.bytes, file.size);
        struct outcome ahead =
            read_by((struct route){.carrier = BY_PREAD, .crew = crew}, file.bytes, file.size);
        crew_free(crew);
        CHECK_BYTES(serial.text.bytes, serial.text.size, text.bytes, text.size);
        CHECK_BYTES(ahead.text.bytes, ahead.text.size, text.bytes, text.size);
        CHECK_STATUS(failure_raise(&serial.failure), is_sound ? MANYGREP_OK : MANYGREP_ERROR_DATA);
        CHECK_STATUS(failure_raise(&ahead.failure), serial.failure.status);
        CHECK(is_sound || strcmp(ahead.failure.message, serial.failure.message) == 0);
        buffer_free(&serial.text);
        buffer_free(&ahead.text);
    }
    buffer_free(&file);
    buffer_free(&text);
    return 0;
}
