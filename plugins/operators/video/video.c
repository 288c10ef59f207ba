/* The operators for video files and cameras, on FFmpeg's libraries, and what they share. */
#include <stdio.h>
#include <string.h>

#include "video.h"

extern const weir_operator weir_video, weir_video_sink;

WEIR_PLUGIN(.operators = WEIR_OPERATORS(&weir_video, &weir_video_sink));

weir_status av_fail(weir_error *error, weir_status status, int code, const char *doing,
                    const char *name)
{
    char cause[AV_ERROR_MAX_STRING_SIZE];
    av_strerror(code, cause, sizeof cause);
    weir_fail(error, status, "cannot %s %s: %s", doing, name, cause);
    return status;
}

AVDictionary *options_of(const weir_stage *stage)
{
    AVDictionary *options = NULL;
    const char *key;
    for (size_t i = 0; (key = weir_key_in_family(stage, OPTION, i)); i++)
        av_dict_set(&options, key + strlen(OPTION), weir_key_text(stage, key), 0);
    return options;
}

weir_status refuse_unused(const weir_stage *stage, AVDictionary **options, weir_error *error)
{
    const AVDictionaryEntry *left = av_dict_get(*options, "", NULL, AV_DICT_IGNORE_SUFFIX);
    weir_status status = WEIR_OK;
    if (left) {
        char key[128];
        snprintf(key, sizeof key, OPTION "%s", left->key);
        status = weir_key_error(stage, key, error, "has an %s that FFmpeg does not know here", key);
    }
    av_dict_free(options);
    return status;
}
