/* The layers of a small convolutional network. A map is channels, of rows, of columns. */
typedef struct {
    int inputs, outputs;
    float *weights, *biases;
} layer;

float relu(float x);
void convolve(const layer *l, const float *in, float *out, int side);
void pool(const float *in, float *out, int channels, int side);
void dense(const layer *l, const float *in, float *out);
