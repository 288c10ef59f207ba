/* Luma, with the weights of ITU-R BT.601. */
void apply(pixel *p)
{
    p->r = WEIGH(p, 0.299f, 0.587f, 0.114f);
}
