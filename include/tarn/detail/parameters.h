// The preprocessor's part of TARN_ASYNC: its 0 to 8 parameters, each a (type, name) pair that
// follows the function's name. Private.
#ifndef TARN_DETAIL_PARAMETERS_H
#define TARN_DETAIL_PARAMETERS_H

#define TARN_FIRST_(first, ...) first
#define TARN_TENTH_(a, b, c, d, e, f, g, h, i, tenth, ...) tenth

// Applies `m` to each pair.
#define TARN_EACH_(m, ...)                                                                         \
    TARN_TENTH_(__VA_ARGS__, TARN_EACH_8_, TARN_EACH_7_, TARN_EACH_6_, TARN_EACH_5_, TARN_EACH_4_, \
                TARN_EACH_3_, TARN_EACH_2_, TARN_EACH_1_, TARN_EACH_0_, ~)                         \
    (m, __VA_ARGS__)
#define TARN_EACH_0_(m, name)
#define TARN_EACH_1_(m, name, a) m a
#define TARN_EACH_2_(m, name, a, b) m a m b
#define TARN_EACH_3_(m, name, a, b, c) m a m b m c
#define TARN_EACH_4_(m, name, a, b, c, d) m a m b m c m d
#define TARN_EACH_5_(m, name, a, b, c, d, e) m a m b m c m d m e
#define TARN_EACH_6_(m, name, a, b, c, d, e, f) m a m b m c m d m e m f
#define TARN_EACH_7_(m, name, a, b, c, d, e, f, g) m a m b m c m d m e m f m g
#define TARN_EACH_8_(m, name, a, b, c, d, e, f, g, h) m a m b m c m d m e m f m g m h

// A prototype's parameters, a struct's fields, and their values. C lets none of them be empty.
#define TARN_PARAMETERS_(...) TARN_IF_ANY_(TARN_ALL_PARAMETERS_, TARN_NO_PARAMETER_, __VA_ARGS__)
#define TARN_FIELDS_(...) TARN_IF_ANY_(TARN_ALL_FIELDS_, TARN_NO_FIELD_, __VA_ARGS__)
#define TARN_VALUES_(...) TARN_IF_ANY_(TARN_ALL_VALUES_, TARN_NO_VALUE_, __VA_ARGS__)

#define TARN_IF_ANY_(m, otherwise, ...) \
    TARN_TENTH_(__VA_ARGS__, m, m, m, m, m, m, m, m, otherwise, ~)(__VA_ARGS__)
#define TARN_ALL_PARAMETERS_(...) TARN_REST_(~TARN_EACH_(TARN_PARAMETER_, __VA_ARGS__))
#define TARN_ALL_FIELDS_(...) TARN_EACH_(TARN_FIELD_, __VA_ARGS__)
#define TARN_ALL_VALUES_(...) TARN_EACH_(TARN_VALUE_, __VA_ARGS__)
#define TARN_NO_PARAMETER_(name) void
#define TARN_NO_FIELD_(name) char tarn_none_;
#define TARN_NO_VALUE_(name) 0
#define TARN_REST_(...) TARN_REST_OF_(__VA_ARGS__)
#define TARN_REST_OF_(first, ...) __VA_ARGS__

// NOLINTBEGIN(bugprone-macro-parentheses): types and declarations cannot take parentheses.
#define TARN_PARAMETER_(type, name) , type name
#define TARN_CONST_PARAMETER_(type, name) , type const name
#define TARN_FIELD_(type, name) type name;
#define TARN_VALUE_(type, name) name,
#define TARN_PASSED_(type, name) , name
#define TARN_SAVED_(type, name) , tarn_frame_->arguments.name
// NOLINTEND(bugprone-macro-parentheses)

#endif
