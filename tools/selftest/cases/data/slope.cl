/* The slope along a diagonal, with the last column lightened. */
float4 filter(picture in)
{
    float4 slope = at(in, 2, -1) - at(in, -1, 2);
    return at(in, 0, 0) + gain * slope + (in.x == in.width - 1 && in.y > 0 ? 0.25 : 0.0);
}
