"""Correct formulas by field, with the units of their symbols. A symbol and its power stand between spaces."""

FIELDS = {
    r"""x, y, h, r, R, L, s, b = m, t, T, \tau = s, v, u = m/s, a, g = m/s^2, m, M = kg, F = N, E, W, U = J, P = W,
    p = kg m/s, k = N/m, \omega = 1/s, I = kg m^2, J = J s, G = N m^2/kg^2, \gamma = kg/s, \mu, \theta = 1""": r"""
        v = u + a t
        s = u t + \frac12 a t^2
        v^2 = u^2 + 2 a s
        F = m a
        p = m v
        E = \frac12 m v^2
        E = \frac{ p^2 }{2 m }
        U = m g h
        W = F s \cos\theta
        P = F v
        P = \frac{ W }{ t }
        F = - k x
        U = \frac12 k x^2
        \omega = \sqrt{\frac{ k }{ m }}
        T = 2\pi \sqrt{\frac{ L }{ g }}
        T = 2\pi \sqrt{\frac{ I }{ m g b }}
        a = \frac{ v^2 }{ r }
        F = m \omega^2 r
        J = I \omega
        E = \frac12 I \omega^2
        I = \frac25 M R^2
        I = \frac{ M L^2 }{12} + M b^2
        F = \frac{ G M m }{ r^2 }
        U = -\frac{ G M m }{ r }
        v = \sqrt{\frac{2 G M }{ R }}
        T^2 = \frac{4\pi^2 r^3 }{ G M }
        x = \frac{ u^2 \sin(2\theta)}{ g }
        y = x \tan\theta - \frac{ g x^2 }{2 u^2 \cos^2\theta}
        F = \mu m g
        x = R \cos( \omega t + \theta)
        v = \frac{ m g }{ \gamma } \left(1 - e^{- \gamma t / m }\right)
        m \ddot{x} + \gamma \dot{x} + k x = F
        F = \frac{dp}{dt}
        W = \int_0^L F \,dx
        v = u \ln\frac{ M }{ m }
        U = \frac{ J^2 }{2 m r^2 } - \frac{ G M m }{ r }
    """,
    r"""p, P = Pa, V = m^3, T = K, n = mol, R = J/(mol K), k_B = J/K, m = kg, v, c = m/s, U, Q, W, E = J, S = J/K,
    \rho = kg/m^3, g = m/s^2, h, r, L, x = m, A = m^2, F = N, \eta = Pa s, q = m^3/s, \gamma = N/m, D = m^2/s, t = s,
    \kappa = W/(m K), H = W, \sigma = W/(m^2 K^4), C = J/(kg K), N = 1""": r"""
        p V = n R T
        p V = N k_B T
        U = \frac32 n R T
        v = \sqrt{\frac{3 k_B T }{ m }}
        Q = m C T
        S = \frac{ Q }{ T }
        E = U + p V - T S
        H = \sigma A T^4
        H = \frac{ \kappa A T }{ L }
        p = P e^{- m g h /( k_B T )}
        p = P + \rho g h
        P = p + \frac12 \rho v^2 + \rho g h
        F = \rho g V
        F = 6\pi \eta r v
        q = \frac{\pi r^4 p }{8 \eta L }
        q = A v
        N = \frac{ \rho v L }{ \eta }
        p = \frac{2 \gamma }{ r }
        h = \frac{2 \gamma }{ \rho g r }
        D = \frac{ k_B T }{6\pi \eta r }
        x^2 = 2 D t
        c = \sqrt{\frac{ p }{ \rho }}
        \frac{\partial\rho}{\partial t} = D \frac{\partial^2\rho}{\partial x^2}
        W = \int p \,dV
    """,
    r"""q, Q = C, I = A, V = V, R, Z = ohm, C = F, L = H, E = V/m, B = T, \Phi = Wb, \epsilon_0 = F/m, \mu_0 = H/m,
    F = N, U = J, P = W, r, d, \ell = m, A = m^2, t = s, \omega = 1/s, v, c = m/s, m = kg, u = J/m^3, S = W/m^2,
    \rho = ohm m, \sigma = S/m, J = A/m^2, n = 1/m^3""": r"""
        V = I R
        P = I^2 R
        P = \frac{ V^2 }{ R }
        Q = C V
        U = \frac12 C V^2
        U = \frac12 L I^2
        F = \frac{ q Q }{4\pi \epsilon_0 r^2 }
        V = \frac{ Q }{4\pi \epsilon_0 r }
        C = \frac{ \epsilon_0 A }{ d }
        F = q E + q v B
        F = I \ell B
        B = \frac{ \mu_0 I }{2\pi r }
        \Phi = B A
        V = - L \frac{dI}{dt}
        \omega = \frac{1}{\sqrt{ L C }}
        \omega = \frac{ q B }{ m }
        Z = \sqrt{ R^2 + \omega^2 L^2 }
        q = Q e^{- t /( R C )}
        c = \frac{1}{\sqrt{ \mu_0 \epsilon_0 }}
        u = \frac12 \epsilon_0 E^2 + \frac{ B^2 }{2 \mu_0 }
        S = \frac{ E B }{ \mu_0 }
        R = \frac{ \rho \ell }{ A }
        J = \sigma E
        J = n q v
        d = \sqrt{\frac{2}{ \mu_0 \sigma \omega }}
        \omega^2 = \frac{ n q^2 }{ \epsilon_0 m }
    """,
    r"""E, U = J, p = kg m/s, m, M = kg, c, v = m/s, h, \hbar = J s, \nu, \omega, H = 1/s, \lambda, L, r, x = m,
    k = 1/m, t, \tau = s, T = K, k_B = J/K, G = N m^2/kg^2, q = C, \epsilon_0 = F/m, \rho = kg/m^3,
    n, \alpha = 1""": r"""
        E = m c^2
        E^2 = p^2 c^2 + m^2 c^4
        t = \frac{ \tau }{\sqrt{1 - v^2 / c^2 }}
        p = \frac{ m v }{\sqrt{1 - v^2 / c^2 }}
        E = h \nu
        p = \hbar k
        \lambda = \frac{ h }{ m v }
        c = \lambda \nu
        E = \frac{n^2 \pi^2 \hbar^2 }{2 m L^2 }
        E = \hbar \omega \left(n + \frac12\right)
        x p \ge \frac{ \hbar }{2}
        r = \frac{4\pi \epsilon_0 \hbar^2 }{ m q^2 }
        \alpha = \frac{ q^2 }{4\pi \epsilon_0 \hbar c }
        n = \frac{1}{e^{ \hbar \omega /( k_B T )} - 1}
        \lambda = \frac{ h }{\sqrt{2\pi m k_B T }}
        k = \frac{\sqrt{2 m U }}{ \hbar }
        r = \frac{2 G M }{ c^2 }
        T = \frac{ \hbar c^3 }{8\pi G M k_B }
        L = \sqrt{\frac{ \hbar G }{ c^3 }}
        \rho = \frac{3 H^2 }{8\pi G }
    """,
}
