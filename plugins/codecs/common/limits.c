/* Refusals that several codecs make in the same words. */
#include "picture.h"

weir_status check_frames(const weir_decoding *settings, uint32_t count, const char *noun,
                         weir_error *error)
{
    if (count <= 1 || settings->first_frame)
        return WEIR_OK;
    return weir_fail(error, WEIR_FAILED,
                     "it has %u %s; to take only the first, use --set read.frames=first", count,
                     noun);
}

weir_status check_sides(const weir_item *image, const char *format, uint32_t longest,
                        weir_error *error)
{
    const weir_shape *shape = weir_item_shape(image);
    if (shape->width <= longest && shape->height <= longest)
        return WEIR_OK;
    return weir_fail(error, WEIR_FAILED,
                     "%ux%u is too large for %s, whose sides end at %u; resize it, or write it "
                     "with format = png",
                     shape->width, shape->height, format, longest);
}

weir_status fail_for_room(const weir_item *image, weir_error *error)
{
    const weir_shape *shape = weir_item_shape(image);
    return weir_fail(error, WEIR_FAILED, "there is not memory enough for %ux%u pixels",
                     shape->width, shape->height);
}
