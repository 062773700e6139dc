// The driver's arithmetic, on scalars. The bounds are those of "Range and Precision" in GLSL and
// GLSL ES, and of "Precision and Operation of SPIR-V Instructions" in Vulkan.
//
// Numbers travel as doubles, in which a product of floats is exact. Nothing branches on a number,
// since it may be poison that the shader never uses: `mix` chooses instead.
//
// The caller defines VULKAN, EXCESS, and the formats SINGLE, MEDIUM and DOUBLE. The last argument,
// `how`, has a format in its two lowest bits, and random bits above them.

#define FORMAT (how & 3u)
#define IS_MEDIUM (FORMAT == MEDIUM)
#define POWER(n) packDouble2x32(uvec2(0u, uint(1023 + (n)) << 20))

const double PI = 3.141592653589793LF;
// What Vulkan gives in place of an infinity or a NaN.
const double JUNK = 3.0LF;
// OpenGL bounds no trigonometric function. This driver is so many times worse than Vulkan allows.
const double POOR = VULKAN ? 1.0LF : 4.0LF;
// No API bounds `determinant`. Each of its products is off by so many ULP.
const double DETERMINANT_ULPS = 4.0LF;

// The side to which a result errs, as 1 or -1: always the same, by its sign, or by all its bits.
double lean(double x, uint how) {
    uvec2 words = unpackDouble2x32(x);
    uint hash = (words.x * 0x9e3779b9u ^ words.y ^ how) * 0x85ebca6bu;
    hash = (hash ^ hash >> 15) * 0xc2b2ae35u;
    uint side = how >> 2 ^ (how >> 3 & words.y >> 31) ^ (how >> 4 & hash >> 31);
    return double(side & 1u) * 2.0LF - 1.0LF;
}

double least_normal(uint how) {
    return IS_MEDIUM ? POWER(-14) : FORMAT == SINGLE ? POWER(-126) : POWER(-1022);
}

// The distance between the numbers around `x`. A double is promised no more bits than a float.
double gap(double x, uint how) {
    double power = packDouble2x32(uvec2(0u, min(unpackDouble2x32(x).y & 0x7ff00000u, 0x7fe00000u)));
    return max(power, least_normal(how)) * (IS_MEDIUM ? POWER(-10) : POWER(-23));
}

// At a power of two, the smaller gap counts.
double ulp(double x, uint how) {
    return gap(x * (1.0LF - POWER(-50)), how) * double(x != 0.0LF);
}

// What becomes of a number on its way into or out of an operation.
double settle(double x, uint how) {
    if ((how & 0x60u) != 0u)
        x = mix(x, 0.0LF, abs(x) < least_normal(how) ^^ x == 0.0LF);
    if (IS_MEDIUM)
        x = clamp(x, 8.0LF - POWER(14), POWER(14) - 8.0LF);
    if (FORMAT == SINGLE)
        x = mix(x, x * POWER(1000), abs(x) >= POWER(128));
    if (VULKAN)
        x = mix(mix(x, JUNK, isinf(x) ^^ isnan(x)), 0.0LF * lean(0.0LF, how), x == 0.0LF);
    return x;
}

// The nearest multiple of `unit` on that side of `x`.
double multiple(double x, double unit, double side) {
    return side * ceil(side * x / unit) * unit;
}

// "Correctly rounded", in a direction that no API fixes.
double rounded(double exact, uint how) {
    double side = lean(exact, how);
    if (EXCESS > 1.0LF)
        exact += side * (EXCESS - 1.0LF) * ulp(exact, how);
    return settle(multiple(exact, gap(exact, how), side), how);
}

// The farthest number within `error` of `exact`.
double within(double exact, double error, uint how) {
    double side = lean(exact, how), farthest = exact + side * error * EXCESS;
    return settle(multiple(farthest, gap(farthest, how), -side), how);
}

// Likewise, for a value from the interpreter's library, which may itself be off by one ULP.
double near(float value, double error, uint how) {
    return within(value, max(error - gap(value, SINGLE), 0.0LF), how);
}

double add(double a, double b, uint how) {
    double sum = a + b, part = sum - a, lost = (a - (sum - part)) + (b - part);
    // A term that even a double loses still decides which way the sum may be rounded.
    double unit = gap(sum, how), nudge = sign(lost) * unit / 4.0LF;
    bvec2 needs_nudge = bvec2(fract(sum / unit) == 0.0LF, lost != 0.0LF);
    sum = mix(sum, sum + nudge, all(needs_nudge));
    // Rounding down makes `x - x` a negative zero.
    sum = mix(sum, -(-a - b), all(bvec2(sum == 0.0LF, lean(sum, how) < 0.0LF)));
    return rounded(sum, how);
}

double subtract(double a, double b, uint how) { return add(a, -b, how); }
double multiply(double a, double b, uint how) { return rounded(a * b, how); }
double fused(double a, double b, double c, uint how) { return add(a * b, c, how); }
double fraction(double x, uint how) { return add(x, -floor(x), how); }

double blend(double x, double y, double weight, uint how) {
    return fused(subtract(y, x, how), weight, x, how);
}

double multiply_loosely(double a, double b, uint how) {
    return within(a * b, DETERMINANT_ULPS * ulp(a * b, how), how);
}

double divide(double a, double b, uint how) {
    // No bound holds for a divisor whose reciprocal is subnormal.
    double quotient = mix(a / b, a * 0.0LF, abs(b) > (IS_MEDIUM ? POWER(14) : POWER(126)));
    return within(quotient, 2.5LF * ulp(quotient, how), how);
}

double inverse_root(double x, uint how) {
    double exact = inversesqrt(x);
    return within(exact, 2.0LF * ulp(exact, how), how);
}

double root(double x, uint how) {
    double inverse = inverse_root(x, how), exact = 1.0LF / inverse;
    return mix(within(exact, 2.5LF * ulp(exact, how), how), x, x == 0.0LF);
}

double exponential(float value, double x, uint how) {
    double ulps = (IS_MEDIUM ? 1.0LF : 3.0LF) + 2.0LF * abs(x);
    // So many ULP may reach from a subnormal past zero, which no hardware does.
    return max(near(value, ulps * ulp(value, how), how), 0.0LF);
}

double logarithm(float value, double x, uint how) {
    bool is_near_one = x == clamp(x, 0.5LF, 2.0LF);
    double absolute = (IS_MEDIUM ? POWER(-7) : POWER(-21)) * 0.99LF;
    return near(value, mix(3.0LF * ulp(value, how), absolute, is_near_one), how);
}

double exp_e(double x, uint how) { return exponential(exp(float(x)), x, how); }
double exp_2(double x, uint how) { return exponential(exp2(float(x)), x, how); }
double log_e(double x, uint how) { return logarithm(log(float(x)), x, how); }
double log_2(double x, uint how) { return logarithm(log2(float(x)), x, how); }

double power(double x, double y, uint how) {
    double inherited = exp_2(multiply(y, log_2(x, how), how), how);
    return mix(inherited, pow(float(x), float(y)), x == 0.0LF);
}

// Beyond pi even Vulkan has no bound. There the argument is reduced in single precision.
double wave(float value, double x, uint how) {
    double reduction = abs(x) * POWER(-22) * double(abs(x) > PI);
    double error = IS_MEDIUM ? POWER(-7) : POOR * POWER(-11);
    double result = near(value, error + (IS_MEDIUM ? 0.0LF : POOR * reduction), how);
    // However badly it is reduced, the argument is still an angle.
    double limit = 1.0LF + error * EXCESS;
    return clamp(result, -limit, limit);
}

double sine(double x, uint how) { return wave(sin(float(x)), x, how); }
double cosine(double x, uint how) { return wave(cos(float(x)), x, how); }
double tangent(double x, uint how) { return divide(sine(x, how), cosine(x, how), how); }

double angle(double y, double x, uint how) {
    float value = atan(float(y), float(x));
    return near(value, (IS_MEDIUM ? 5.0LF : POOR * 4096.0LF) * ulp(value, how), how);
}

// Where no API says otherwise, a polynomial stands for the formula, and is off even at a zero.
double approximated(double x, double error, uint how) {
    return VULKAN ? x : within(x, max(error, ulp(x, how)), how);
}

double other_leg(double x, uint how) { return root(subtract(1.0LF, multiply(x, x, how), how), how); }
double arc_tangent(double x, uint how) { return angle(x, 1.0LF, how); }

double arc_sine(double x, uint how) {
    return approximated(angle(x, other_leg(x, how), how), POWER(-11), how);
}

double arc_cosine(double x, uint how) {
    return approximated(angle(other_leg(x, how), x, how), POWER(-11), how);
}

double hyperbolic_sine(double x, uint how) {
    return multiply(subtract(exp_e(x, how), exp_e(-x, how), how), 0.5LF, how);
}

double hyperbolic_cosine(double x, uint how) {
    return multiply(add(exp_e(x, how), exp_e(-x, how), how), 0.5LF, how);
}

double hyperbolic_tangent(double x, uint how) {
    return divide(hyperbolic_sine(x, how), hyperbolic_cosine(x, how), how);
}

double area(double x, double offset, uint how) {
    double sum = add(x, root(add(multiply(x, x, how), offset, how), how), how);
    return approximated(log_e(sum, how), POWER(-19), how);
}

double area_sine(double x, uint how) { return area(x, 1.0LF, how); }
double area_cosine(double x, uint how) { return area(x, -1.0LF, how); }

double area_tangent(double x, uint how) {
    double ratio = divide(add(1.0LF, x, how), subtract(1.0LF, x, how), how);
    return approximated(multiply(log_e(ratio, how), 0.5LF, how), POWER(-19), how);
}

double round_any_way(double x, uint how) {
    return mix(roundEven(x), x + 0.5LF * lean(x, how), abs(x - trunc(x)) == 0.5LF);
}

// The number that packs to what this driver makes of `x`.
double before_packing(double x, double levels, uint how) {
    return round_any_way(multiply(clamp(x, -1.0LF, 1.0LF), levels, how), how) / levels;
}

double before_packing_half(double x, uint how) {
    return multiple(x, gap(x, MEDIUM), lean(x, how));
}

double after_unpacking(double x, double levels, uint how) {
    return divide(roundEven(x * levels), levels, how);
}

// A -1 may come from the integer below `-levels`, which is clamped.
double after_unpacking_signed(double x, double levels, uint how) {
    return mix(min(after_unpacking(x, levels, how), 1.0LF), x, x == -1.0LF);
}

double low_precision(double x, uint how) {
    return clamp(multiple(x, POWER(-8), lean(x, how)), POWER(-8) - 2.0LF, 2.0LF - POWER(-8));
}

// OpenGL's "about 1 part in 10^5". The `place` in the window only decides the side.
double interpolated(double x, double place, uint how) {
    return within(x, abs(x) * 1e-5LF, how ^ uint(lean(place, how | 16u) > 0.0LF) * (how >> 5 & 4u));
}
