#include "bias.h"

#include "device.h"
#include "numbers.h"

#include <stdlib.h>

bool bias_create(bias_array *self, mxfp4_type type, size_t count) {
    *self = (bias_array){.type = type, .count = count, .values = host_allocate(count * sizeof(double))};
    return self->values != NULL;
}

bool bias_upload(bias_array *self) {
    if (!self->type)
        return true;
    size_t bytes = self->count * mxfp4_type_bits(self->type) / 8;
    uint8_t *image = host_allocate(bytes);
    if (!image)
        return false;
    for (size_t i = 0; i < self->count; i++) {
        uint32_t bits = encode_number(self->type, self->values[i]);
        store_element(self->type, image, i, bits);
        self->values[i] = decode_number(self->type, bits);
    }
    self->data = device_duplicate(image, bytes);
    free(image);
    return self->data != NULL;
}

void bias_free(bias_array *self) {
    device_free(self->data);
    free(self->values);
}
