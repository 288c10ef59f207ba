/* The weights of a ResNet, with timm's names. */
#include "network.h"

static graph read_resnet(workspace *space, const char *path)
{
    static const char config[] = "{\"architecture\": \"resnet18\"}";
    graph made = read_safetensors(space, path);
    build_resnet(space, &made,
                 parse_json(space, (const uint8_t *)config, strlen(config), "config"));
    return made;
}

weir_status fuzz(const char *data, size_t size, weir_error *error)
{
    return lower_model(read_resnet, data, size, error);
}
