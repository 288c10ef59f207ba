/* Warm brown toning. `amount` is a constant, so the compiler folds it into the matrix. */
void apply(pixel *p, float amount)
{
    float rest = 1.0f - amount;
    real r = WEIGH(p, 0.393f * amount + rest, 0.769f * amount, 0.189f * amount);
    real g = WEIGH(p, 0.349f * amount, 0.686f * amount + rest, 0.168f * amount);
    real b = WEIGH(p, 0.272f * amount, 0.534f * amount, 0.131f * amount + rest);
    p->r = r;
    p->g = g;
    p->b = b;
}
